#include "core/compute/slices.hpp"

#include <algorithm>
#include <bit>

#include "core/compute/ops/volume_ops.hpp"
#include "core/compute/ops/warp_ops.hpp"

namespace cellreel {

Frame slicesOf(Worker& worker, const Frame& volume, int first, int count) {
  constexpr std::size_t alignment = 32;
  if (!volume) return {};
  Frame shared = volume.slices(first, count);
  if (volume.memory() == Memory::Host || std::bit_cast<std::uintptr_t>(shared.data()) % alignment == 0) return shared;
  Frame copy = worker.allocate(shared.size(), shared.type());
  worker.copy(shared, copy);
  return copy;
}

Frame sliceOf(Worker& worker, const Frame& volume, int z) {
  return slicesOf(worker, volume, clamped(z, 0, volume.depth() - 1), 1);
}

Frame fromSlices(Worker& worker, Size like, const std::function<Frame(int)>& make) {
  Frame first = make(0);
  if (!like.isVolume()) return first;
  Frame volume = worker.allocate(like.withSlices(first.size()), first.type());
  for (int z = 0; z < like.depth; ++z) worker.copy(z == 0 ? first : make(z), volume.slice(z));
  return volume;
}

Frame reframed(Worker& worker, const Frame& volume, const Framing& inner) {
  return fromSlices(worker, Framing{volume.size()}.then(inner).size,
                    [&](int z) { return worker.run(op::Reframe{volume.slice(z), inner}); });
}

int tellingSliceOf(Worker& worker, const Frame& volume) {
  if (!volume.isVolume()) return 0;
  std::vector<double> bySlice(volume.depth());
  for (int row = 0; const double detail : worker.readTable<double>(worker.run(op::MeasureDetail{volume})))
    bySlice[row++ / op::MeasureDetail::rows] += detail;
  return static_cast<int>(std::ranges::max_element(bySlice) - bySlice.begin());
}

Frame sectionOf(Worker& worker, const Frame& volume, const Section& section) {
  if (!volume || section.across == Axis::Z) return sliceOf(worker, volume, section.index);
  return worker.run(op::Reslice{volume, section});
}

}  // namespace cellreel
