#pragma once

#include <cmath>

#include "core/jobs/session/project.hpp"

namespace cellreel::ui {

/// Maps a parameter's values to a slider. Wide ranges are curved, which gives small values most of the travel.
class SliderScale {
 public:
  /// `greys` is the span of the stage's input, which bounds parameters in grey values.
  SliderScale(const Parameter& parameter, Contrast greys)
      : low_(parameter.least), high_(parameter.most), whole_(parameter.type == ParameterType::Integer) {
    if (parameter.unit == Unit::Grey) {
      low_ = parameter.least < 0 ? greys.low : parameter.least;
      high_ = parameter.least < 0 ? greys.high : greys.high - greys.low;
    }
    if (whole_ && high_ - low_ <= 127)
      steps_ = static_cast<int>(high_ - low_);
    else if (parameter.least >= 0 && parameter.most > 1)
      power_ = parameter.most > 1e4 && parameter.unit != Unit::Grey ? 6 : 2.5;
  }

  int steps() const { return steps_; }
  int positionOf(double value) const {
    return static_cast<int>(
        std::lround(steps_ * std::pow(clamped((value - low_) / (high_ - low_), 0.0, 1.0), 1 / power_)));
  }

  /// Rounded to what the step can tell apart.
  double valueAt(int position) const {
    const double value = exactlyAt(position);
    const double perUnit =
        whole_ ? 1 : std::pow(10, clamped(-std::floor(std::log10(exactlyAt(position + 1) - value)), 0.0, 12.0));
    return clamped(std::round(value * perUnit) / perUnit, low_, high_);
  }

 private:
  double exactlyAt(int position) const {
    return std::lerp(low_, high_, std::pow(static_cast<double>(position) / steps_, power_));
  }

  double low_;
  double high_;
  bool whole_;
  int steps_ = 200;
  double power_ = 1;
};

}  // namespace cellreel::ui
