#pragma once

#include <set>

#include "core/base/point.hpp"
#include "core/compute/ops/loss_ops.hpp"
#include "core/methods/learning/network_input.hpp"

namespace cellreel {

/// One frame with cells that a person has drawn or checked. All frames are in host memory.
struct Example {
  CellPicture picture;
  Frame labels;
  /// Pixels without a label are unknown, not background.
  bool partial = true;
  /// Optional: the mask of what was taken for cells, and is none.
  Frame wrong{};
  /// The same cells in the frames before and after, where nobody has checked them.
  std::vector<Example> carried{};
  /// It was cut from a volume.
  bool isSection = false;
};

/// An example at the working scale, as teaching draws its crops from it.
class Exercise {
 public:
  Exercise(Worker& worker, const Example& example, double scale);

  /// These cells and their surroundings count as unknown, until the next call.
  void hide(const std::set<u32>& labels);

  Size size() const { return cells_.size(); }
  /// Its standard deviation, in the values of `cellsAt`.
  double noise() const { return noise_; }
  /// Where there is something to learn.
  const std::vector<Point>& places() const { return places_; }
  float cellsAt(int x, int y) const { return cells_.view<float>().nearest(x, y); }
  float nucleiAt(int x, int y) const { return nuclei_ ? nuclei_.view<float>().nearest(x, y) : 0; }
  op::Target targetAt(int x, int y) const;

 private:
  View<op::Target> targets() { return {targets_.data(), size()}; }
  void aimAtMiddles();
  void markSurroundings();

  bool partial_;
  Frame cells_;
  double noise_;
  Frame nuclei_;
  Frame labels_;
  Frame wrong_;
  Frame hidden_;
  std::vector<op::Target> targets_;
  std::map<u32, Point> middles_;
  std::vector<Point> places_;
};

}  // namespace cellreel
