#pragma once

#include <vector>

#include "core/compute/ops/cell_ops.hpp"

namespace cellreel {

/// The pixels that a cell shares with one of another frame or stage.
struct Overlap {
  /// Their places in the order of their labels, from 0.
  int later = 0;
  int earlier = 0;
  u32 pixels = 0;

  void serialize(auto& archive) { archive(later, earlier, pixels); }
  auto operator<=>(const Overlap&) const = default;
};

/// In order.
std::vector<Overlap> overlapsOf(Worker& worker, const op::Cells& earlier, const op::Cells& later);

}  // namespace cellreel
