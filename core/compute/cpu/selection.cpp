#include <algorithm>

#include "core/compute/cpu/kernels.hpp"

namespace cellreel::cpu {

Frame medianOfRuns(CpuWorker& worker, const op::MedianOfRuns& op) {
  Frame table = worker.allocateTable<float>(op.ends.width());
  const auto* ends = op.ends.data<const u32>();
  parallelFor(op.ends.width() - 1, [&](int before) {
    u32* first = op.keys.data<u32>() + ends[before];
    u32* end = op.keys.data<u32>() + ends[before + 1];
    if (first == end) return;
    u32* upper = first + (end - first) / 2;
    std::nth_element(first, upper, end);
    const u32 lower = (end - first) % 2 == 1 ? *upper : *std::max_element(first, upper);
    table.data<float>()[before + 1] = op::MedianOfRuns::between(lower, *upper);
  });
  return table;
}

Frame selectKeys(CpuWorker& worker, const op::SelectKeys& op) {
  Frame table = worker.allocateUnsetTable<u32>(static_cast<int>(op.choices.size()));
  for (u32* chosen = table.data<u32>(); const auto [row, place] : op.choices) {
    u32* first = op.keys.view<u32>().row(row);
    std::nth_element(first, first + place, first + op.keys.width());
    *chosen++ = first[place];
  }
  return table;
}

}  // namespace cellreel::cpu
