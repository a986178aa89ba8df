#pragma once

#include "core/compute/ops/level_ops.hpp"

namespace cellreel::op {

/// Contrast-limited equalization on square tiles, with 256 bins over the frame's range. It gives U16.
struct Clahe {
  static constexpr int bins = 256;

  Frame input;
  int tile = 64;
  float clip = 3;

  CELLREEL_PORTABLE static float placeAmongBins(float value, ValueRange range) {
    const float span = range.high() - range.low();
    return span > 0 ? (value - range.low()) / span * (bins - 1) : 0;
  }

  template <class W>
  Frame mapsOfTiles(W& worker, Size tiles, const ValueRange* range) const {
    const Frame counted = worker.template allocateTable<u32>(static_cast<int>(tiles.pixels()) * bins);
    Frame shares = worker.allocate(counted.size(), PixelType::F32);
    auto* counts = counted.data<u32>();
    auto* maps = shares.data<float>();
    const auto in = input.floats();
    const int side = tile;
    const float limit = clip;
    worker.forEachPixel(in.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const auto bin = static_cast<int>(rintf(placeAmongBins(in(x, y), *range)));
      addAtomically(counts + (y / side * tiles.width + x / side) * bins + bin, 1U);
    });
    worker.forEachPixel(tiles, [=] CELLREEL_PORTABLE(int column, int row) {
      const int first = (row * tiles.width + column) * bins;
      const auto pixels =
          static_cast<float>(lesser(side, in.size.width - column * side) * lesser(side, in.size.height - row * side));
      float kept = 0;
      for (int bin = 0; bin < bins; ++bin) {
        kept += lesser(static_cast<float>(counts[first + bin]) / pixels, limit / bins);
        maps[first + bin] = kept;
      }
      for (int bin = 0; bin < bins; ++bin) maps[first + bin] += (1 - kept) * static_cast<float>(bin + 1) / bins;
    });
    return shares;
  }

  template <class W>
  Frame run(W& worker) const {
    const Size tiles{divideUp(input.width(), tile), divideUp(input.height(), tile)};
    const Frame ends = worker.run(FindRange{input});
    const auto* range = ends.data<const ValueRange>();
    const Frame shares = mapsOfTiles(worker, tiles, range);
    Frame result = worker.allocate(input.size(), PixelType::U16);
    const auto* maps = shares.data<const float>();
    const auto in = input.floats();
    const auto out = result.view<u16>();
    const float perPixel = 1 / static_cast<float>(tile);
    worker.forEachPixel(out.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const auto between = [](float place, int count, const auto& valueAt) {
        const float inside = clamped(place, 0.F, static_cast<float>(count - 1));
        const auto index = static_cast<int>(inside);
        const float first = valueAt(index);
        return first + (inside - static_cast<float>(index)) * (valueAt(lesser(index + 1, count - 1)) - first);
      };
      const float place = placeAmongBins(in(x, y), *range);
      const float share = between((static_cast<float>(y) + 0.5F) * perPixel - 0.5F, tiles.height, [&](int row) {
        return between((static_cast<float>(x) + 0.5F) * perPixel - 0.5F, tiles.width, [&](int column) {
          return between(place, bins, [&](int bin) { return maps[(row * tiles.width + column) * bins + bin]; });
        });
      });
      out(x, y) = static_cast<u16>(static_cast<int>(rintf(65535 * lesser(share, 1.F))));
    });
    return result;
  }
};

}  // namespace cellreel::op
