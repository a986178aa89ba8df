#pragma once

#include <string>

namespace cellreel {

/// The unit in which times are shown.
struct TimeUnit {
  /// "s", "min", "h" or "frame"
  std::string name = "frame";
  double seconds = 1;

  static TimeUnit suiting(double longestS);
};

/// A measure as people read it.
struct Quantity {
  /// "speed, µm/min"
  std::string title;
  /// Takes a table's value to the unit of the title.
  double factor = 1;
};

Quantity quantityOf(const std::string& column, const TimeUnit& time);

}  // namespace cellreel
