#pragma once

#include "core/compute/worker.hpp"

// Operations for intensities: samples of the background, and what each pixel does over a whole movie.
namespace cellreel::op {

/// Small squares that are spread evenly over a frame. A large frame has no more of them, but gaps between them.
struct BlockGrid {
  explicit BlockGrid(Size ofFrame)
      : frame(ofFrame),
        side(clamped(lesser(frame.width, frame.height) / 16, 1, longestSide)),
        count{lesser(mostAlong, frame.width / side), lesser(mostAlong, frame.height / side)} {}

  CELLREEL_PORTABLE int left(int column) const { return column * (frame.width - side) / greater(1, count.width - 1); }
  CELLREEL_PORTABLE int top(int row) const { return row * (frame.height - side) / greater(1, count.height - 1); }

  /// Neighbouring squares lie far apart in a volume.
  CELLREEL_PORTABLE int slice(int column, int row) const { return (column * 11 + row * 23) % 61 * frame.depth / 61; }

  static constexpr int longestSide = 8;
  static constexpr int mostAlong = 40;
  Size frame;
  int side;
  Size count;
};

struct BlockSample {
  float mean = 0;
  /// Of the noise, from the steps between neighbours.
  float variance = 0;
  float pixels = 0;
};

/// Yields a table of BlockSamples, row by row, of the finite values under an optional mask.
struct SampleBlocks {
  Frame values;
  Frame mask;

  template <class W>
  Frame run(W& worker) const {
    const BlockGrid grid(values.size());
    Frame table = worker.template allocateUnsetTable<BlockSample>(static_cast<int>(grid.count.pixels()));
    const View<BlockSample> samples{table.data<BlockSample>(), grid.count};
    const auto in = values.floats();
    const auto counted = mask.view<const u8>();
    worker.forEachPixel(grid.count, [=] CELLREEL_PORTABLE(int column, int row) {
      double sum = 0;
      double squares = 0;
      double before = 0;
      int pixels = 0;
      const int top = grid.slice(column, row) * grid.frame.height + grid.top(row);
      for (int y = top, left = grid.left(column); y < top + grid.side; ++y) {
        // A GPU waits only once for a row that it reads whole.
        float line[BlockGrid::longestSide];
        u8 marks[BlockGrid::longestSide];
        CELLREEL_UNROLL
        for (int step = 0; step < BlockGrid::longestSide; ++step) {
          const int x = left + lesser(step, grid.side - 1);
          line[step] = in(x, y);
          marks[step] = counted.data != nullptr ? counted(x, y) : maskOn;
        }
        CELLREEL_UNROLL
        for (int step = 0; step < BlockGrid::longestSide; ++step) {
          const double value = line[step];
          if (step >= grid.side || !(fabs(value) < HUGE_VAL) || marks[step] == 0) continue;
          if (pixels++ > 0) squares += (value - before) * (value - before);
          sum += before = value;
        }
      }
      samples(column, row) = {static_cast<float>(sum / greater(pixels, 1)),
                              static_cast<float>(lesser(squares / (2 * greater(pixels - 1, 1)), 1e38)),
                              static_cast<float>(pixels)};
    });
    return table;
  }
};

/// One pixel over the frames so far.
struct PixelHistory {
  float mean = 0;
  float highest = 0;
  /// Its level with its neighbours' and over the last few frames, the highest that this has been, and its mean step.
  float level = 0;
  float highestLevel = 0;
  float step = 0;
};

template <class ValueAt>
CELLREEL_PORTABLE float meanWithNeighbours(const ValueAt& valueAt) {
  const auto ofRow = [&](int dy) { return valueAt(-1, dy) / 4 + valueAt(0, dy) / 2 + valueAt(1, dy) / 4; };
  return ofRow(-1) / 4 + ofRow(0) / 2 + ofRow(1) / 4;
}

/// Adds a frame to a table of PixelHistories, and yields that.
struct AddToHistory {
  Frame input;
  Frame table;
  /// The frames that it holds so far.
  int count = 0;

  template <class W>
  Frame run(W& worker) const {
    const auto in = input.stacked().floats();
    const View<PixelHistory> pixels{table.data<PixelHistory>(), in.size};
    const int before = count;
    const float share = 1 / static_cast<float>(count + 1);
    worker.forEachPixel(in.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const float value = in(x, y);
      const float smooth = meanWithNeighbours([&](int dx, int dy) { return in.nearest(x + dx, y + dy); });
      PixelHistory own = before == 0 ? PixelHistory{value, value, smooth, smooth, 0} : pixels(x, y);
      own.mean += (value - own.mean) * share;
      own.highest = greater(own.highest, value);
      own.step += (fabsf(smooth - own.level) - own.step) * share;
      own.level = own.level / 2 + smooth / 2;
      // The first level is that of a single frame, and noisier than the rest.
      own.highestLevel = before < 2 ? own.level : greater(own.highestLevel, own.level);
      pixels(x, y) = own;
    });
    return table;
  }
};

/// Floats: one picture from a table of PixelHistories.
struct ReadHistory {
  enum class Picture { Mean, Highest, Activity };

  Frame table;
  Size size;
  Picture picture = Picture::Mean;
  /// For `Activity`, which is the mean and what the level rose above it: so many mean steps of that rise are noise.
  float stepsOfNoise = 0;

  template <class W>
  Frame run(W& worker) const {
    const View<const PixelHistory> pixels{table.data<const PixelHistory>(), {size.width, size.rows()}};
    const Picture wanted = picture;
    const float steps = stepsOfNoise;
    return filled<float>(worker, size, [=] CELLREEL_PORTABLE(int x, int y) {
      const PixelHistory own = pixels(x, y);
      if (wanted != Picture::Activity) return wanted == Picture::Mean ? own.mean : own.highest;
      const float usual = meanWithNeighbours([&](int dx, int dy) { return pixels.nearest(x + dx, y + dy).mean; });
      return own.mean + greater(0.F, own.highestLevel - usual - steps * own.step);
    });
  }
};

using SignalOps = OpList<SampleBlocks, AddToHistory, ReadHistory>;

}  // namespace cellreel::op
