#pragma once

#include <array>

#include "core/base/point.hpp"
#include "core/compute/ops/signal_ops.hpp"

namespace cellreel {

/// A level that changes slowly across a frame: a polynomial, which stays within the values that it was fitted to.
class SmoothField {
 public:
  static constexpr int highestDegree = 6;

  SmoothField() : SmoothField(NAN) {}
  explicit SmoothField(double level) : terms_{{{level}}} {}
  /// By least squares through the blocks that have a weight. High degrees are held back where few blocks say much.
  SmoothField(const op::BlockGrid& grid, std::span<const op::BlockSample> blocks, const std::vector<double>& weights,
              int degree);

  double at(Point place) const;
  /// At each block, row by row, and without the bounds.
  std::vector<double> atBlocks(const op::BlockGrid& grid) const;
  void keepWithin(double lowest, double highest) { bounds_ = {lowest, highest}; }
  Frame drawn(Worker& worker, Size size) const;
  void serialize(auto& archive) { archive(size_.width, size_.height, terms_, bounds_.first, bounds_.second); }

 private:
  using Terms = std::array<double, highestDegree + 1>;

  /// Legendre's polynomials at a place along a side of this length.
  static Terms legendreAt(double place, int length);
  Terms alongRow(double y) const;

  Size size_{1, 1};
  /// By the degree in y, and then in x.
  std::array<Terms, highestDegree + 1> terms_{};
  std::pair<double, double> bounds_{-HUGE_VAL, HUGE_VAL};
};

}  // namespace cellreel
