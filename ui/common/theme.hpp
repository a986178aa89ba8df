#pragma once

#include <QColor>
#include <QPalette>

namespace cellreel::ui::theme {

struct Colours {
  /// Around the movie, behind lists and charts, of the window, and of buttons.
  QColor canvas;
  QColor well;
  QColor panel;
  QColor control;
  QColor text;
  QColor quiet;
  QColor accent;
  QColor warning;
  QColor error;
  QColor cpu;
  QColor gpu;
};

/// What lies over the movie has these in both themes.
constexpr Colours dark{{17, 19, 22},    {25, 28, 32},    {35, 39, 44},   {52, 57, 64},
                       {222, 226, 230}, {150, 158, 168}, {62, 140, 200}, {240, 192, 90},
                       {250, 130, 120}, {232, 150, 80},  {84, 196, 160}};
constexpr Colours light{{208, 212, 217}, {255, 255, 255}, {240, 242, 244}, {218, 222, 227},
                        {28, 32, 37},    {96, 104, 114},  {30, 110, 185},  {156, 98, 0},
                        {192, 44, 36},   {196, 100, 16},  {8, 130, 96}};

// Labels follow a change of theme through these roles of the palette, which nothing else uses.
constexpr QPalette::ColorRole warningRole = QPalette::LinkVisited;
constexpr QPalette::ColorRole errorRole = QPalette::BrightText;

const Colours& now();
bool isLight();
/// Changes every window at once, and holds for later runs.
void setLight(bool on);
/// Sets the application's style, colours and icon.
void apply();

}  // namespace cellreel::ui::theme
