#pragma once

#include <QString>
#include <memory>

#include "core/formats/movie.hpp"

namespace cellreel::ui {

/// A measure as the window shows it.
struct Quantity {
  /// "speed, µm/min"
  QString title;
  /// Takes a table's value to the unit of the title.
  double factor = 1;
};

/// The times of a movie's frames, in the unit that suits its length. Without times, it counts frames.
class Clock {
 public:
  Clock() = default;
  explicit Clock(const MovieInfo& movie);
  /// Rising, in seconds. They do not count if the first is NaN.
  explicit Clock(std::vector<double> timesS);

  bool timed() const { return timesS_ != nullptr; }
  /// "s", "min", "h" or "frame"
  const QString& unit() const { return unit_; }
  /// 1 where it counts frames.
  double secondsPerUnit() const { return secondsPerUnit_; }
  QString axisTitle() const;

  /// In its unit.
  double at(int frame) const;
  int frameNearest(double time) const;
  /// "12:30 min" or "frame 25"
  QString text(int frame) const;
  /// "0 to 12.5 min" or "frames 0 to 25"
  QString text(int first, int last) const;
  Quantity quantityOf(const std::string& column) const;

 private:
  std::shared_ptr<const std::vector<double>> timesS_;
  QString unit_ = "frame";
  double secondsPerUnit_ = 1;
};

}  // namespace cellreel::ui
