#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/point.hpp"

namespace cellreel {

/// A part of a histogram or of a scatter plot. Limits are included.
struct Gate {
  struct Side {
    /// Empty if this side does not matter.
    std::string column;
    double least = -HUGE_VAL;
    double most = HUGE_VAL;
  };

  Side x;
  Side y;
  /// Empty if only the limits matter.
  std::vector<Point> polygon{};

  /// Which of these pairs lie inside. One with a blank value does not.
  std::vector<bool> select(const std::vector<double>& xs, const std::vector<double>& ys) const;
};

constexpr int mostGateCorners = 1000;

/// Three or more corners, typed as "0 0 / 10 0 / 5 8".
std::optional<std::vector<Point>> parsePolygon(std::string_view text);
std::string textOf(const std::vector<Point>& polygon);
/// By the even-odd rule.
bool encloses(const std::vector<Point>& polygon, Point point);

}  // namespace cellreel
