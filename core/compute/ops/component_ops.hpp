#pragma once

#include "core/compute/ops/level_ops.hpp"

// Connected components, by a lock-free union of the runs within each 32 pixels of a row.
namespace cellreel::op {

/// Follows `parents` to the pixel that is its own parent, and halves the path for others.
CELLREEL_PORTABLE inline u32 rootOf(u32* parents, u32 pixel) {
  while (true) {
    const u32 parent = loadShared(parents[pixel]);
    const u32 grandparent = loadShared(parents[parent]);
    if (grandparent == parent) return parent;
    storeShared(parents[pixel], grandparent);
    pixel = grandparent;
  }
}

/// A mask as bits. A run is known by the index of its first pixel, and a component's root is its first run.
struct RunForest {
  View<u32> words;
  View<u32> parents;

  CELLREEL_PORTABLE u32 wordAt(int column, int row) const {
    return column >= 0 && column < words.size.width ? words(column, row) : 0;
  }
  CELLREEL_PORTABLE u32 startsAt(int column, int y) const { return words(column, y) & ~(words(column, y) << 1U); }
  CELLREEL_PORTABLE u32 indexOf(int x, int y) const { return static_cast<u32>(y) * parents.size.width + x; }
  CELLREEL_PORTABLE u32 runOf(int x, int y) const {
    return indexOf((x & ~31) + highestBit(startsAt(x / 32, y) & (~0U >> (31 - x % 32))), y);
  }

  CELLREEL_PORTABLE void unite(u32 a, u32 b) const {
    do {
      a = rootOf(parents.data, a);
      b = rootOf(parents.data, b);
    } while (a != b && !replaceShared(parents.data[greater(a, b)], greater(a, b), lesser(a, b)));
  }

  /// Joins each pixel among `bits` to the one at (dx, dy) from it.
  CELLREEL_PORTABLE void join(int column, int y, u32 bits, int dx, int dy) const {
    for (; bits != 0; bits ^= 1U << highestBit(bits)) {
      const int x = 32 * column + highestBit(bits);
      unite(runOf(x, y), runOf(x + dx, y + dy));
    }
  }

  CELLREEL_PORTABLE u32 toTheLeft(int column, int row) const {
    return words(column, row) << 1U | wordAt(column - 1, row) >> 31U;
  }
  CELLREEL_PORTABLE u32 toTheRight(int column, int row) const {
    return words(column, row) >> 1U | wordAt(column + 1, row) << 31U;
  }
  /// Joins a word to the row that lies `dy` rows from its own.
  CELLREEL_PORTABLE void joinRows(int column, int row, int dy, bool diagonals) const {
    const u32 own = words(column, row);
    const u32 other = words(column, row + dy);
    join(column, row, own & other & ~(toTheLeft(column, row) & toTheLeft(column, row + dy)), 0, dy);
    if (!diagonals) return;
    join(column, row, own & ~other & toTheLeft(column, row + dy) & ~toTheLeft(column, row), -1, dy);
    join(column, row, own & ~other & toTheRight(column, row + dy) & ~toTheRight(column, row), 1, dy);
  }
  CELLREEL_PORTABLE void joinWord(int column, int row, bool diagonals) const {
    if (words(column, row) == 0) return;
    const int height = words.size.height;
    const int z = words.size.sliceOfRow(row);
    const int y = row - z * height;
    join(column, row, words(column, row) & toTheLeft(column, row) & 1U, -1, 0);
    if (y > 0) joinRows(column, row, -1, diagonals);
    if (z == 0) return;
    joinRows(column, row, -height, diagonals);
    if (diagonals && y > 0) joinRows(column, row, -height - 1, true);
    if (diagonals && y + 1 < height) joinRows(column, row, -height + 1, true);
  }
};

/// One bit from each of up to 32 bytes.
CELLREEL_PORTABLE inline u32 lowestBitsOf(const u8* bytes, int count) {
  u32 bits = 0;
  int done = 0;
  for (u64 eight = 0; done + 8 <= count; done += 8) {
    memcpy(&eight, bytes + done, sizeof eight);
    // The product gathers the lowest bit of every byte in its highest byte.
    bits |= static_cast<u32>((eight & 0x0101010101010101ULL) * 0x0102040810204080ULL >> 56U) << done;
  }
  for (; done < count; ++done) bits |= (bytes[done] & 1U) << done;
  return bits;
}

/// Numbers the components of a mask, or of its background, in raster order of their first pixel.
struct LabelComponents {
  Frame mask;
  /// In a volume, 8 stands for 26 and 4 for 6.
  int connectivity = 8;
  bool background = false;

  template <class W>
  Frame run(W& worker) const {
    const Size inWords = mask.size().withSlices({divideUp(mask.width(), 32), mask.height()});
    const Frame words = worker.allocate(inWords, PixelType::U32);
    const Frame parents = worker.allocate(mask.size(), PixelType::U32);
    const RunForest forest{words.view<u32>(), parents.view<u32>()};
    const auto in = mask.view<const u8>();
    const u32 flip = background ? ~0U : 0;
    worker.forEachPixel(inWords, [=] CELLREEL_PORTABLE(int column, int y) {
      const int count = lesser(32, in.size.width - 32 * column);
      forest.words(column, y) = (lowestBitsOf(&in(32 * column, y), count) ^ flip) & (~0U >> (32 - count));
      for (u32 starts = forest.startsAt(column, y); starts != 0; starts ^= 1U << highestBit(starts)) {
        const u32 run = forest.indexOf(32 * column + highestBit(starts), y);
        forest.parents.data[run] = run;
      }
    });
    const bool diagonals = connectivity == 8;
    worker.forEachPixel(inWords, [=] CELLREEL_PORTABLE(int column, int y) { forest.joinWord(column, y, diagonals); });
    return number(worker, forest);
  }

  template <class W>
  static Frame number(W& worker, RunForest forest) {
    const Size inWords = forest.words.size;
    const Frame rootBits = worker.allocate(inWords, PixelType::U32);
    const Frame rootCounts = worker.allocate(inWords, PixelType::U32);
    const auto roots = rootBits.view<u32>();
    const auto counts = rootCounts.view<u32>();
    worker.forEachPixel(inWords, [=] CELLREEL_PORTABLE(int column, int y) {
      u32 bits = 0;
      for (u32 starts = forest.startsAt(column, y); starts != 0; starts ^= 1U << highestBit(starts)) {
        const u32 run = forest.indexOf(32 * column + highestBit(starts), y);
        if (forest.parents.data[run] == run) bits |= 1U << highestBit(starts);
      }
      roots(column, y) = bits;
      counts(column, y) = bitsSet(bits);
    });

    const Frame running = worker.run(RunningSum{rootCounts});
    Frame result = worker.allocate(forest.parents.size, PixelType::U32);
    const auto upToWord = running.view<const u32>();
    const auto out = result.view<u32>();
    worker.forEachPixel(inWords, [=] CELLREEL_PORTABLE(int column, int y) {
      // The CPU fills whole runs here. The GPU's neighbouring threads must write neighbouring pixels, further down.
      if (!W::isGpu) memset(&out(32 * column, y), 0, sizeof(u32) * lesser(32, out.size.width - 32 * column));
      for (u32 starts = forest.startsAt(column, y); starts != 0; starts ^= 1U << highestBit(starts)) {
        const u32 run = forest.indexOf(32 * column + highestBit(starts), y);
        const auto root = static_cast<int>(rootOf(forest.parents.data, run));
        const int rootX = root % out.size.width;
        const int rootY = root / out.size.width;
        out.data[run] = upToWord(rootX / 32, rootY) + 1 - bitsSet(roots(rootX / 32, rootY) >> (rootX % 32));
        if (W::isGpu) continue;
        u32 next = run;
        for (u32 rest = forest.words(column, y) >> highestBit(starts); (rest & 1U) != 0; rest >>= 1U)
          out.data[next++] = out.data[run];
      }
    });
    if (!W::isGpu) return result;
    worker.forEachPixel(out.size, [=] CELLREEL_PORTABLE(int x, int y) {
      if ((forest.words(x / 32, y) >> (x % 32) & 1U) == 0)
        out(x, y) = 0;
      else if (const u32 run = forest.runOf(x, y); run != forest.indexOf(x, y))
        out(x, y) = out.data[run];
    });
    return result;
  }
};

/// A zeroed word for each component that a frame of this size can have, and for the background.
template <class W>
Frame tableOfComponents(W& worker, Size size) {
  return worker.template allocateTable<u32>(static_cast<int>(size.pixels() / 2 + 2));
}

/// The 8-connected components of `mask` that hold a pixel of `marks`.
struct KeepMarked {
  Frame mask;
  Frame marks;

  template <class W>
  Frame run(W& worker) const {
    const Frame components = worker.run(LabelComponents{mask});
    const Frame table = tableOfComponents(worker, mask.size());
    Frame result = worker.allocate(mask.size(), PixelType::U8);
    const auto labels = components.view<const u32>();
    const auto marked = marks.view<const u8>();
    const auto out = result.view<u8>();
    auto* kept = table.data<u32>();
    worker.forEachPixel(out.size, [=] CELLREEL_PORTABLE(int x, int y) {
      if (marked(x, y) != 0 && labels(x, y) != 0) storeShared(kept[labels(x, y)], maskOn);
    });
    worker.forEachPixel(out.size,
                        [=] CELLREEL_PORTABLE(int x, int y) { out(x, y) = static_cast<u8>(kept[labels(x, y)]); });
    return result;
  }
};

/// Fills the 4-connected pieces of background that do not reach the frame's edge and are no larger than `largestArea`.
struct FillHoles {
  static constexpr u32 reachesEdge = 1U << 31U;
  static constexpr int pixelsTogether = 16;

  Frame mask;
  u32 largestArea = reachesEdge - 1;

  template <class W>
  Frame run(W& worker) const {
    const Frame components = worker.run(LabelComponents{mask, 4, true});
    const Frame table = tableOfComponents(worker, mask.size());
    Frame result = worker.allocate(mask.size(), PixelType::U8);
    const auto labels = components.view<const u32>();
    const auto out = result.view<u8>();
    auto* areas = table.data<u32>();
    const u32 largest = largestArea;
    const Size rim = out.size.withSlices({greater(out.size.width, out.size.height), 1});
    worker.forEachPixel(rim, [=] CELLREEL_PORTABLE(int along, int z) {
      const auto slice = labels.slice(z);
      const u32 edges[]{slice.nearest(along, 0), slice.nearest(along, out.size.height), slice.nearest(0, along),
                        slice.nearest(out.size.width, along)};
      for (const u32 label : edges)
        if (label != 0) storeShared(areas[label], reachesEdge);
    });
    if (mask.isVolume())
      worker.forEachPixel(out.size.slice(), [=] CELLREEL_PORTABLE(int x, int y) {
        const u32 ends[]{labels(x, y, 0), labels(x, y, out.size.depth - 1)};
        for (const u32 label : ends)
          if (label != 0) storeShared(areas[label], reachesEdge);
      });
    if (largest < mask.size().pixels())
      worker.forEachPixel({divideUp(out.size.width, pixelsTogether), out.size.rows()},
                          [=] CELLREEL_PORTABLE(int piece, int y) {
                            const int end = lesser(out.size.width, (piece + 1) * pixelsTogether);
                            for (int first = piece * pixelsTogether, x = first; first < end; first = x) {
                              const u32 label = labels(first, y);
                              while (x < end && labels(x, y) == label) ++x;
                              if (label != 0 && loadShared(areas[label]) <= largest)
                                addAtomically(areas + label, static_cast<u32>(x - first));
                            }
                          });
    worker.fill(out, [=] CELLREEL_PORTABLE(int x, int y) { return areas[labels(x, y)] <= largest ? maskOn : u8{0}; });
    return result;
  }
};

using ComponentOps = OpList<LabelComponents, KeepMarked, FillHoles>;

}  // namespace cellreel::op
