#include "core/methods/measuring/overlap.hpp"

#include <algorithm>

#include "core/compute/ops/measure_ops.hpp"

namespace cellreel {

std::vector<Overlap> overlapsOf(Worker& worker, const op::Cells& earlier, const op::Cells& later) {
  constexpr i64 mostSlots = 1 << 24;
  std::vector<Overlap> overlaps;
  for (int slots = 8; i64{slots} * later.count <= mostSlots; slots *= 4) {
    const auto table = worker.readTable<op::OverlapSlot>(worker.run(op::CountOverlaps{earlier, later, slots}));
    if (table.front().pixels != 0) continue;
    for (int index = slots; index < std::ssize(table); ++index)
      if (table[index].pixels > 0)
        overlaps.push_back({index / slots - 1, static_cast<int>(table[index].earlierRank) - 1, table[index].pixels});
    std::ranges::sort(overlaps);
    break;
  }
  return overlaps;
}

}  // namespace cellreel
