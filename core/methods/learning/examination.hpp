#pragma once

#include "core/methods/learning/example.hpp"
#include "core/methods/learning/model.hpp"

namespace cellreel {

/// Holds three in ten drawn cells out of teaching, and scores weights on them. They are spread from those that the
/// first model finds worst to those that it finds best.
class Examination {
 public:
  /// The worker and the examples must outlive it.
  Examination(Worker& worker, const Model& start, const std::vector<Example>& examples);

  const std::set<u32>& heldOutIn(std::size_t example) const { return heldOut_.at(example); }
  /// With the diameter that the first model would estimate.
  double scoreAtStart() const { return scoreAtStart_; }
  /// The mean intersection over union with the cells found. A false cell counts as a 0. `weights` are in host memory.
  double score(const Frame& weights, double diameter) const;

 private:
  struct Overlaps;

  CellPicture pictureOf(std::size_t example) const;
  std::vector<Overlaps> overlapsWith(const Frame& weights, double diameter) const;
  double scoreOf(const std::vector<Overlaps>& overlaps) const;

  Worker& worker_;
  const std::vector<Example>& examples_;
  /// Only a few examples are examined, since the network runs on each.
  std::vector<std::size_t> examined_;
  std::vector<std::set<u32>> heldOut_;
  double scoreAtStart_ = 0;
};

}  // namespace cellreel
