#pragma once

#include <QPainter>

#include "ui/common/clock.hpp"
#include "ui/view/renderer.hpp"

namespace cellreel::ui {

struct Annotations {
  Calibration calibration;
  /// When the picture's frame was recorded, or nothing for a movie of one frame.
  QString time{};
  /// Says why the picture is not the final one.
  QString badge{};
  /// A side view leaves the rest to the slice beside it.
  bool onlyNumbers = false;
};

/// The longest of 1, 2 and 5 times a power of ten that is at most `limit`.
double roundLengthBelow(double limit);

/// Text on a dark patch, in a corner of `within`.
void drawTag(QPainter& painter, const QRect& within, Qt::Alignment corner, const QString& text,
             QColor colour = Qt::white);
/// In the lower left corner of `within`. Returns the height that it takes.
int drawColourBar(QPainter& painter, const QRect& within, const QString& colourMap, const QString& title,
                  Contrast ends);

/// Its lines leave the middle free, and end `reach` from it.
void drawCrosshair(QPainter& painter, QPointF middle, double reach);
/// Draws the cells' numbers, and within `frame` the colour bars, scale bar, time stamp and badge, in logical pixels.
void annotate(QPainter& painter, const Picture& picture, const Looks& looks, const Sight& sight, QRect frame,
              const Annotations& annotations);
/// The same, with what only a flat view has: arrows, what is left out, and the split line.
void annotate(QPainter& painter, const Picture& picture, const Looks& looks, const Placement& placement,
              const Annotations& annotations);

}  // namespace cellreel::ui
