#pragma once

#include <QColor>
#include <QIcon>

namespace cellreel::ui::theme {

constexpr QColor canvas(17, 19, 22);
constexpr QColor well(25, 28, 32);
constexpr QColor panel(35, 39, 44);
constexpr QColor control(52, 57, 64);
constexpr QColor text(222, 226, 230);
constexpr QColor quiet(150, 158, 168);
constexpr QColor accent(62, 140, 200);
constexpr QColor warning(240, 192, 90);
constexpr QColor error(250, 130, 120);
constexpr QColor cpu(232, 150, 80);
constexpr QColor gpu(84, 196, 160);

enum class Glyph { Play, Pause, Previous, Next, Reset, Close };

QIcon iconOf(Glyph glyph);

/// Sets the application's style, colours and icon.
void apply();

}  // namespace cellreel::ui::theme
