#pragma once

#include <cmath>

#include "core/compute/ops/forest_ops.hpp"
#include "core/compute/ops/spot_ops.hpp"

namespace cellreel::op {

/// A frame at several scales. Each pixel's features are read from these as they are needed, which saves memory.
struct FilterBank {
  static constexpr int scaleCount = 6;
  static constexpr int featuresOfAScale = 6;
  static constexpr int featureCount = scaleCount * featuresOfAScale;

  struct Scale {
    View<const float> blurred;
    /// The mean square of the finest detail.
    View<const float> detail;
    /// Between the pixels that slopes are taken from.
    int step = 1;
  };
  Scale scales[scaleCount];

  /// For each scale: the value, the slope, the two curvatures, the texture, and the difference from the next scale.
  CELLREEL_PORTABLE void read(int x, int y, float* features) const {
    CELLREEL_UNROLL
    for (int index = 0; index < scaleCount; ++index) {
      const Scale& scale = scales[index];
      const float value = scale.blurred(x, y);
      const auto near = [&](int dx, int dy) {
        return scale.blurred.nearest(x + dx * scale.step, y + dy * scale.step) - value;
      };
      const float across = near(1, 0) - near(-1, 0);
      const float down = near(0, 1) - near(0, -1);
      const float xx = near(1, 0) + near(-1, 0);
      const float yy = near(0, 1) + near(0, -1);
      const float xy = (near(1, 1) + near(-1, -1) - near(1, -1) - near(-1, 1)) / 4;
      const float spread = sqrtf((xx - yy) * (xx - yy) / 4 + xy * xy);
      float* own = features + index * featuresOfAScale;
      own[0] = value;
      own[1] = sqrtf(across * across + down * down);
      own[2] = (xx + yy) / 2 + spread;
      own[3] = (xx + yy) / 2 - spread;
      own[4] = sqrtf(greater(scale.detail(x, y), 0.F));
      own[5] = value - scales[(index + 1) % scaleCount].blurred(x, y);
    }
  }
};

/// Yields a table of floats: the features of each of a table of Pixels.
struct ReadFeatures {
  FilterBank bank;
  Frame pixels;

  template <class W>
  Frame run(W& worker) const {
    const auto count = static_cast<int>(pixels.bytes() / sizeof(Pixel));
    Frame table = worker.template allocateUnsetTable<float>(count * FilterBank::featureCount);
    const FilterBank filters = bank;
    const auto* places = pixels.data<const Pixel>();
    auto* out = table.data<float>();
    worker.forEachPixel({count, 1}, [=] CELLREEL_PORTABLE(int index, int) {
      filters.read(places[index].x, places[index].y, out + index * FilterBank::featureCount);
    });
    return table;
  }
};

/// The mask of the pixels that a table of TreeNodes gives to one class.
struct MarkClass {
  FilterBank bank;
  Frame forest;
  int wanted = 0;

  template <class W>
  Frame run(W& worker) const {
    const FilterBank filters = bank;
    const auto* nodes = forest.data<const TreeNode>();
    const int own = wanted;
    return filled<u8>(worker, bank.scales[0].blurred.size, [=] CELLREEL_PORTABLE(int x, int y) {
      float features[FilterBank::featureCount];
      filters.read(x, y, features);
      return voteOf(nodes, features) == own ? maskOn : 0;
    });
  }
};

using PixelFeatureOps = OpList<ReadFeatures, MarkClass>;

}  // namespace cellreel::op
