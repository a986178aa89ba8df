#pragma once

#include <random>

#include "core/methods/learning/example.hpp"

namespace cellreel {

/// Moves a network's weights toward the exercises, step by step.
class Practice {
 public:
  /// `start` is in host memory.
  Practice(Worker& worker, const Frame& start);

  /// One step on a few crops. `pace` is at most 1.
  void step(const std::vector<Exercise>& exercises, double pace);
  /// In host memory.
  Frame weights() const { return keptOnHost(worker_, weights_); }
  /// From now on, unknown pixels keep the result that these weights give them. At first, those are the start's.
  void trust(const Frame& weights) { trusted_ = worker_.upload(weights); }

 private:
  struct Crops;

  Crops drawCrops(const std::vector<Exercise>& exercises);
  Frame zeros() const;

  Worker& worker_;
  Frame trusted_;
  Frame weights_;
  Frame strides_;
  Frame means_;
  Frame squares_;
  int steps_ = 0;
  std::mt19937 chance_;
};

}  // namespace cellreel
