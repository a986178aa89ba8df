#pragma once

#include <QPainter>

#include "ui/view/renderer.hpp"

namespace cellreel::ui {

struct Annotations {
  Calibration calibration;
  int frameCount = 1;
  /// When the picture's frame was recorded.
  std::optional<double> timeS;
  /// Says why the picture is not the final one.
  QString badge;
};

inline Annotations annotationsOf(const MovieInfo& info, int frame, const QString& badge = {}) {
  return {info.calibration, info.frames, info.timeOf(frame), badge};
}

/// The longest of 1, 2 and 5 times a power of ten that is at most `limit`.
double roundLengthBelow(double limit);

/// As the overlay's shader colours it.
QColor labelColour(u32 label);

/// Draws the tracks' tails, scale bar, time stamp, split line and badge, in logical pixels.
void annotate(QPainter& painter, const Picture& picture, const ViewSettings& settings, const Placement& placement,
              const Annotations& annotations);

}  // namespace cellreel::ui
