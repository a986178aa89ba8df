#pragma once

#include "core/compute/ops/distance_ops.hpp"

// Operations that join two frames, or change the objects of one pixel by pixel.
namespace cellreel::op {

/// Floats. A quotient is 0 where `b` is 0.
struct Arithmetic {
  enum class Operation { Add, Subtract, Multiply, Divide, Min, Max };

  Frame a;
  Frame b;
  Operation operation = Operation::Add;

  CELLREEL_PORTABLE static float apply(Operation operation, float a, float b) {
    if (operation == Operation::Add) return a + b;
    if (operation == Operation::Subtract) return a - b;
    if (operation == Operation::Multiply) return a * b;
    if (operation == Operation::Divide) return b != 0 ? a / b : 0;
    return operation == Operation::Min ? lesser(a, b) : greater(a, b);
  }

  template <class W>
  Frame run(W& worker) const {
    const auto left = a.floats();
    const auto right = b.floats();
    const Operation chosen = operation;
    return filled<float>(worker, a.size(), [=] CELLREEL_PORTABLE(int x, int y) {
      constexpr float largest = 1e30F;  // later stages count on finite values
      return clamped(apply(chosen, left(x, y), right(x, y)), -largest, largest);
    });
  }
};

/// The labels of `first`, and where it has none those of `second`.
struct Unite {
  Frame first;
  Frame second;

  template <class W>
  Frame run(W& worker) const {
    const auto a = first.view<const u32>();
    const auto b = second.view<const u32>();
    return filled<u32>(worker, first.size(),
                       [=] CELLREEL_PORTABLE(int x, int y) { return a(x, y) != 0 ? a(x, y) : b(x, y); });
  }
};

/// The mask of the objects without their edge pixels, which shows their shapes whatever their numbers.
struct Interiors {
  Frame objects;

  template <class W>
  Frame run(W& worker) const {
    const auto all = objects.floats();
    return filled<u8>(worker, all.size, byVoxel(all.size, [=] CELLREEL_PORTABLE(int x, int y, int z) {
                        const FloatView in = all.slice(z);
                        const float own = in(x, y);
                        const bool inner = own != 0 && in.nearest(x - 1, y) == own && in.nearest(x + 1, y) == own &&
                                           in.nearest(x, y - 1) == own && in.nearest(x, y + 1) == own;
                        return static_cast<u8>(inner ? maskOn : 0);
                      }));
  }
};

/// A mask in which each pixel outside `included` repeats the nearest one inside, as beyond a frame's edge.
struct RepeatBeyond {
  Frame mask;
  Frame included;
  /// Pixels farther out than this may stay as they are.
  int reach = 0;

  template <class W>
  Frame run(W& worker) const {
    const Frame places = worker.run(FindNearest{included, maskOn, reach});
    const auto nearest = places.view<const u32>();
    const auto in = mask.view<const u8>();
    const int limit = reach * reach;
    return filled<u8>(worker, in.size, byVoxel(in.size, [=] CELLREEL_PORTABLE(int x, int y, int z) {
                        const u32 place = nearest(x, y, z);
                        const bool near =
                            place != FindNearest::none && FindNearest::squaredDistance(place, x, y) <= limit;
                        return near ? in(FindNearest::columnOf(place), FindNearest::rowOf(place), z) : in(x, y, z);
                      }));
  }
};

struct NewNumber {
  u32 from = 0;
  u32 to = 0;
};

/// Labels with other numbers, of which 0 drops one. Those that are not listed are raised by `offset`.
struct Renumber {
  Frame labels;
  /// In rising order of `from`.
  std::vector<NewNumber> numbers;
  u32 offset = 0;

  template <class W>
  Frame run(W& worker) const {
    const u32 highest = numbers.empty() ? 0 : numbers.back().from;
    const Frame table = worker.template allocateTable<u32>(static_cast<int>(highest) + 1);
    const Frame listed = numbers.empty() ? Frame() : worker.uploadTable(numbers);
    auto* byLabel = table.data<u32>();
    const auto* pairs = listed.data<const NewNumber>();
    if (listed)
      worker.forEachPixel({static_cast<int>(numbers.size()), 1},
                          [=] CELLREEL_PORTABLE(int index, int) { byLabel[pairs[index].from] = pairs[index].to + 1; });

    const auto in = labels.view<const u32>();
    const u32 raise = offset;
    return filled<u32>(worker, labels.size(), [=] CELLREEL_PORTABLE(int x, int y) {
      const u32 label = in(x, y);
      const u32 given = label <= highest ? byLabel[label] : 0;
      if (given != 0) return given - 1;
      return label == 0 ? 0 : label + raise;
    });
  }
};

struct Oval {
  float x = 0;
  float y = 0;
  /// In slices, as is its `thickness`.
  float z = 0;
  /// Of its longer axis.
  float cosine = 1;
  float sine = 0;
  /// From its middle.
  float length = 1;
  float width = 1;
  float thickness = 1;
  u32 label = 0;

  CELLREEL_PORTABLE bool contains(int column, int row, int slice) const {
    const float dx = static_cast<float>(column) - x;
    const float dy = static_cast<float>(row) - y;
    const float along = (dx * cosine + dy * sine) / length;
    const float across = (dy * cosine - dx * sine) / width;
    const float deep = (static_cast<float>(slice) - z) / thickness;
    return along * along + across * across + deep * deep <= 1;
  }
};

/// Labels the bare pixels within at least one oval, in place. Where ovals meet, the first wins.
struct PaintOvals {
  Frame labels;
  std::vector<Oval> ovals;

  template <class W>
  Frame run(W& worker) const {
    float longest = 0;
    for (const Oval& oval : ovals) longest = greater(longest, oval.length);
    const int reach = static_cast<int>(longest) + 1;
    const int side = 2 * reach + 1;
    const Frame listed = worker.uploadTable(ovals);
    const auto* all = listed.data<const Oval>();
    const auto out = labels.view<u32>();
    worker.forEachPixel({side, side * static_cast<int>(ovals.size())}, [=] CELLREEL_PORTABLE(int column, int row) {
      const int own = row / side;
      const int x = static_cast<int>(all[own].x) + column - reach;
      const int y = static_cast<int>(all[own].y) + row % side - reach;
      for (int z = 0; out.size.contains(x, y, z); ++z) {
        bool isOwn = all[own].contains(x, y, z);
        for (int other = 0; isOwn && other < own; ++other) isOwn = !all[other].contains(x, y, z);
        if (isOwn && out(x, y, z) == 0) out(x, y, z) = all[own].label;
      }
    });
    return labels;
  }
};

/// Floats: the size of the gradient, from central differences of floats.
struct Slope {
  Frame input;

  template <class W>
  Frame run(W& worker) const {
    const auto all = input.view<const float>();
    return filled<float>(worker, all.size, byVoxel(all.size, [=] CELLREEL_PORTABLE(int x, int y, int z) {
                           const auto in = all.slice(z);
                           constexpr float steepest = 1e18F;  // its square is still finite
                           const float across = lesser(fabsf(in.nearest(x + 1, y) - in.nearest(x - 1, y)), steepest);
                           const float down = lesser(fabsf(in.nearest(x, y + 1) - in.nearest(x, y - 1)), steepest);
                           const float rise =
                               all.size.isVolume() ? fabsf(all.nearest(x, y, z + 1) - all.nearest(x, y, z - 1)) : 0;
                           const float deep = lesser(rise / all.size.zStep, steepest);
                           return sqrtf(across * across + down * down + deep * deep) / 2;
                         }));
  }
};

using LogicOps = OpList<Arithmetic, Unite, Interiors, RepeatBeyond, Renumber, PaintOvals, Slope>;

}  // namespace cellreel::op
