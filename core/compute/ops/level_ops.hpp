#pragma once

#include "core/compute/ops/level_rules.hpp"
#include "core/compute/worker.hpp"

// Histograms and what follows from them. Intermediate values stay in tables on the backend, so the GPU never waits.
namespace cellreel::op {

/// Yields a table of one ValueRange.
struct FindRange {
  Frame input;
};

struct Extent {
  ValueRange range;
  u32 count = 0;

  CELLREEL_PORTABLE Extent with(const Extent& other) const { return {range.with(other.range), count + other.count}; }
  CELLREEL_PORTABLE float lowOrZero() const { return count > 0 ? range.low() : 0; }
  /// Of one pixel, which counts if it is finite and `mask` is above 0.
  CELLREEL_PORTABLE static Extent of(float value, float mask) {
    return mask > 0 && fabsf(value) < HUGE_VALF ? Extent{ValueRange::between(value, value), 1} : Extent();
  }
  CELLREEL_PORTABLE void addAtomicallyTo(Extent& whole) const {
    addAtomically(&whole.count, count);
    whole.range.widenAtomically(range);
  }
};

/// Yields a table of one Extent: of the finite values under the mask.
struct FindExtent {
  Frame values;
  Frame mask;
};

/// Yields a table of `levelCount` u32.
struct CountLevels {
  Frame levels;
  /// Optional, of U8: only the pixels under it count.
  Frame mask{};
};

/// Yields the inclusive running sum of a U32 frame in raster order.
struct RunningSum {
  Frame values;
};

/// Yields a table of u32: for each choice, the key that would lie at its place if its row were sorted.
struct SelectKeys {
  struct Choice {
    int row = 0;
    int place = 0;
  };

  /// U32. Each row may be reordered.
  Frame keys;
  std::vector<Choice> choices;
};

/// Yields a table of one int: the level, or `noLevel`.
struct ChooseLevel {
  LevelRule rule = LevelRule::Otsu;
  Frame counts;
  Frame weights;
};

struct Levels {
  Frame levels;  // U16
  Frame scale;   // one LevelScale
};

/// Bins floats over `range`, by default the frame's own. Integer frames keep their levels.
struct ToLevels {
  using Result = Levels;
  Frame input;
  Frame range{};

  template <class W>
  Levels run(W& worker) const {
    const Frame table = worker.template allocateUnsetTable<LevelScale>(1);
    auto* scale = table.data<LevelScale>();
    const bool binned = input.type() == PixelType::F32 || input.type() == PixelType::U32;
    const Frame span = binned && !range ? worker.run(FindRange{input}) : range;
    const auto* ends = span.data<const ValueRange>();
    worker.forEachPixel({1, 1},
                        [=] CELLREEL_PORTABLE(int, int) { *scale = binned ? LevelScale::over(*ends) : LevelScale{}; });
    if (input.type() == PixelType::U16) return {input, table};
    const Frame result = worker.allocate(input.size(), PixelType::U16);
    const auto in = input.floats();
    const auto out = result.view<u16>();
    worker.fill(out, [=] CELLREEL_PORTABLE(int x, int y) { return scale->levelOf(in(x, y)); });
    return {result, table};
  }
};

/// Yields a table of `levelCount` u64: for each level, the sum of the absolute 8-neighbour Laplacian of its pixels.
struct SumLaplacianByLevel {
  Frame levels;
  /// Optional: only pixels whose neighbours all lie under this mask count.
  Frame included{};

  template <class W>
  Frame run(W& worker) const {
    Frame table = worker.template allocateTable<u64>(levelCount);
    auto* sums = table.data<u64>();
    const auto all = levels.view<const u16>();
    const auto counted = included.view<const u8>();
    forEachVoxel(worker, all.size, [=] CELLREEL_PORTABLE(int x, int y, int z) {
      const auto in = all.slice(z);
      int laplacian = -9 * in(x, y);
      for (int dy = -1; dy <= 1; ++dy)
        for (int dx = -1; dx <= 1; ++dx) {
          if (counted.data != nullptr && counted.nearest(x + dx, y + dy, z) == 0) return;
          laplacian += in.nearest(x + dx, y + dy);
        }
      if (laplacian != 0) addAtomically(sums + in(x, y), static_cast<u64>(greater(laplacian, -laplacian)));
    });
    return table;
  }
};

/// Maps each level to round(65535 × the share of pixels at or below it).
struct Equalize {
  Frame levels;

  template <class W>
  Frame run(W& worker) const {
    const Frame running = worker.run(RunningSum{worker.run(CountLevels{levels})});
    auto* table = running.data<u32>();
    const u64 pixels = levels.size().pixels();
    worker.forEachPixel({levelCount, 1}, [=] CELLREEL_PORTABLE(int level, int) {
      table[level] = static_cast<u32>((table[level] * 131070ULL + pixels) / (2 * pixels));
    });
    const auto in = levels.view<const u16>();
    return filled<u16>(worker, levels.size(),
                       [=] CELLREEL_PORTABLE(int x, int y) { return static_cast<u16>(table[in(x, y)]); });
  }
};

/// How a chosen threshold is adjusted and applied.
struct CutRule {
  double factor = 1;
  double floor = -HUGE_VAL;
  bool dark = false;

  CELLREEL_PORTABLE double adjust(double threshold) const {
    if (floor == -HUGE_VAL) return threshold * factor;
    return dark ? lesser(threshold * factor, floor) : greater(threshold * factor, floor);
  }
  /// A threshold that no pixel passes.
  CELLREEL_PORTABLE double unreachable() const { return dark ? -HUGE_VAL : HUGE_VAL; }
};

/// Turns a chosen level into a table of one double, the threshold in grey values.
struct LevelToThreshold {
  Frame level;
  Frame scale;
  CutRule rule;

  template <class W>
  Frame run(W& worker) const {
    Frame table = worker.template allocateUnsetTable<double>(1);
    auto* threshold = table.data<double>();
    const auto* chosen = level.data<const int>();
    const auto* levels = scale.data<const LevelScale>();
    const CutRule cut = rule;
    worker.forEachPixel({1, 1}, [=] CELLREEL_PORTABLE(int, int) {
      *threshold = *chosen == noLevel ? cut.unreachable() : cut.adjust(levels->cutAbove(*chosen));
    });
    return table;
  }
};

/// It keeps "value > threshold" exact for floats.
CELLREEL_PORTABLE inline float roundedDown(double threshold) {
  const auto nearest = static_cast<float>(threshold);
  return nearest > threshold ? nextafterf(nearest, -HUGE_VALF) : nearest;
}

/// The mask of values above a threshold table's value, or with `dark` the rest.
struct Cut {
  Frame input;
  Frame threshold;
  bool dark = false;

  template <class W>
  Frame run(W& worker) const {
    Frame result = worker.allocate(input.size(), PixelType::U8);
    const auto* exact = threshold.data<const double>();
    const float onHost = W::isGpu ? 0 : roundedDown(*exact);
    const auto in = input.floats();
    const auto out = result.view<u8>();
    const u8 above = dark ? 0 : maskOn;
    worker.fill(out, [=] CELLREEL_PORTABLE(int x, int y) {
      return in(x, y) > (W::isGpu ? roundedDown(*exact) : onHost) ? above : static_cast<u8>(~above);
    });
    return result;
  }
};

/// The mask of values beyond their own pixel's threshold, `local` + `offset`.
struct CutLocally {
  Frame input;
  Frame local;
  double offset = 0;
  CutRule rule;

  template <class W>
  Frame run(W& worker) const {
    const auto in = input.floats();
    const auto surroundings = local.view<const float>();
    const CutRule cut = rule;
    const double margin = cut.dark ? -offset : offset;
    return filled<u8>(worker, input.size(), [=] CELLREEL_PORTABLE(int x, int y) {
      const double threshold = cut.adjust(surroundings(x, y) + margin);
      return (cut.dark ? in(x, y) < threshold : in(x, y) > threshold) ? maskOn : 0;
    });
  }
};

using LevelOps = OpList<ToLevels, SumLaplacianByLevel, Equalize, LevelToThreshold, Cut, CutLocally>;

}  // namespace cellreel::op
