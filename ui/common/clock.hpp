#pragma once

#include <QString>
#include <memory>

#include "core/base/column.hpp"
#include "core/formats/movie.hpp"

namespace cellreel::ui {

/// The times of a movie's frames, in the unit that suits its length. Without times, it counts frames.
class Clock {
 public:
  Clock() = default;
  explicit Clock(const MovieInfo& movie);
  /// Rising, in seconds. They do not count if the first is NaN.
  explicit Clock(std::vector<double> timesS);

  bool timed() const { return timesS_ != nullptr; }
  /// "s", "min", "h" or "frame"
  QString unit() const { return timed() ? QString::fromStdString(unit_.name) : "frame"; }
  /// 1 where it counts frames.
  double secondsPerUnit() const { return unit_.seconds; }
  const TimeUnit& timeUnit() const { return unit_; }
  QString axisTitle() const;
  /// In seconds, or in frames. Every plot over time marks them.
  const std::vector<double>& stimuli() const { return stimuli_; }
  void setStimuli(std::vector<double> times) { stimuli_ = std::move(times); }

  /// In its unit.
  double at(int frame) const;
  int frameNearest(double time) const;
  /// "12:30 min" or "frame 25"
  QString text(int frame) const;
  /// "0 to 12.5 min" or "frames 0 to 25"
  QString text(int first, int last) const;
  Quantity quantityOf(const Column& column) const { return column.shownIn(unit_); }

 private:
  std::shared_ptr<const std::vector<double>> timesS_;
  TimeUnit unit_;
  std::vector<double> stimuli_;
};

}  // namespace cellreel::ui
