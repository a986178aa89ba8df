#include <numeric>

#include "core/compute/cpu/kernels.hpp"

namespace cellreel::cpu {
namespace {

/// The compiler vectorises the extremes of integers, so floats go by their keys.
template <class T>
ValueRange extremesOf(std::span<const T> values) {
  constexpr bool floats = std::is_floating_point_v<T>;
  using Whole = std::conditional_t<floats, u32, T>;
  Whole low = std::numeric_limits<Whole>::max();
  Whole high = 0;
  for (const T value : values) {
    const auto whole = static_cast<Whole>(floats ? orderedKey(value) : static_cast<u32>(value));
    low = lesser(low, whole);
    high = greater(high, whole);
  }
  return floats ? ValueRange{~u32{low}, high} : ValueRange::between(low, high);
}

}  // namespace

Frame findRange(CpuWorker& worker, const op::FindRange& op) {
  Frame table = worker.allocateTable<ValueRange>(1);
  auto* range = table.data<ValueRange>();
  worker.forEachBand(op.input.size(), [&](Tile band) {
    const ValueRange seen = visitPixelType(op.input.type(), [&]<class T>(T) {
      return extremesOf(std::span(op.input.view<const T>().row(band.top), Size{band.width, band.height}.pixels()));
    });
    range->widenAtomically(seen);
  });
  return table;
}

Frame findExtent(CpuWorker& worker, const op::FindExtent& op) {
  Frame table = worker.allocateTable<op::Extent>(1);
  const FloatView values = op.values.floats();
  const FloatView mask = op.mask.floats();
  worker.forEachBand(values.size, [&](Tile band) {
    op::Extent seen;
    for (int y = band.top; y < band.top + band.height; ++y)
      for (int x = 0; x < band.width; ++x) seen = seen.with(op::Extent::of(values(x, y), mask(x, y)));
    seen.addAtomicallyTo(*table.data<op::Extent>());
  });
  return table;
}

Frame countLevels(CpuWorker& worker, const op::CountLevels& op) {
  constexpr std::size_t pixelsWorthATable = 1 << 18;
  const auto levels = op.levels.values<const u16>();
  const auto* mask = op.mask.data<const u8>();
  const int parts = static_cast<int>(clamped<std::size_t>(levels.size() / pixelsWorthATable, 1, worker.threads()));
  std::vector<Frame> tables(parts);
  parallelFor(parts, [&](int part) {
    tables[part] = worker.allocateTable<u32>(levelCount);
    auto* counts = tables[part].data<u32>();
    const std::size_t end = levels.size() * (part + 1) / parts;
    for (std::size_t index = levels.size() * part / parts; index < end; ++index)
      if (mask == nullptr || mask[index] != 0) ++counts[levels[index]];
  });
  auto* total = tables.front().data<u32>();
  for (int part = 1; part < parts; ++part) {
    const auto* counts = tables[part].data<const u32>();
    for (int level = 0; level < levelCount; ++level) total[level] += counts[level];
  }
  return tables.front();
}

Frame runningSum(CpuWorker& worker, const op::RunningSum& op) {
  Frame result = worker.allocate(op.values.size(), PixelType::U32);
  const auto values = op.values.values<const u32>();
  std::inclusive_scan(values.begin(), values.end(), result.data<u32>());
  return result;
}

Frame choose(CpuWorker& worker, const op::ChooseLevel& op) {
  return worker.uploadTable<int>({chooseLevel(op.rule, op.counts.data<const u32>(), op.weights.data<const u64>())});
}

}  // namespace cellreel::cpu
