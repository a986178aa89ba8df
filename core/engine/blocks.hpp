#pragma once

#include "core/engine/plan.hpp"

namespace cellreel {

/// How a volume that is too large for the budget is computed: a few slices at a time, with as many more on either side
/// as the filters reach. Only the targets, and what a stage must see all of, are then held whole.
class Blocks {
 public:
  Blocks(const Plan& plan, const std::vector<int>& targets, int depth);
  /// The deepest that fit into half of `bytes`, or else those that need least. Nothing if the plan fits there whole, or
  /// gains nothing.
  static std::optional<Blocks> fitting(const Plan& plan, const std::vector<int>& targets, std::size_t bytes);

  std::size_t workingSetBytes() const { return bytes_; }
  bool holdsWhole(int node) const { return isWhole_[node]; }
  /// Its whole result is put together from blocks.
  bool assembles(int node) const { return isWhole_[node] && reaches_[node] && !isSource_[node]; }

  struct Helpers {
    /// A node's whole frame; nothing if it is not held.
    std::function<Frame(int node, int frame)> wholeOf;
    /// A node's run on the frames that a function gives.
    std::function<StageRun(int node, int frame, const std::function<Frame(int, int)>& frameOf)> runOf;
  };
  Frame assemble(Worker& worker, const Plan& plan, int node, int frame, const Helpers& helpers) const;

 private:
  class Block;

  int depth_;
  /// By node. In slices: how far its stage reaches, or nothing if it needs all; and how far beyond a block it is read.
  std::vector<std::optional<int>> reaches_;
  std::vector<int> margins_;
  std::vector<bool> isWhole_;
  std::vector<bool> isSource_;
  std::size_t bytes_ = 0;
};

}  // namespace cellreel
