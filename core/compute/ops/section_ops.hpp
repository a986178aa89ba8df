#pragma once

#include "core/compute/ops/network_ops.hpp"
#include "core/compute/section.hpp"

// From a volume to the network that finds cells, section by section, and from its outputs to labels. The outputs are
// joined on a grid of cubes. The network sees 2 × 2 pixels for each cube, and one section for each layer of them.

namespace cellreel::op {

/// The sections that the network sees beside its own lie so many layers off. `training/slices.py` has the same.
constexpr int layersBeside = 2;

template <class T>
struct Triple {
  T x{};
  T y{};
  T z{};

  /// From the axes of the network's sections, whose side views have z downward.
  CELLREEL_PORTABLE static Triple ofSection(Axis across, T column, T row, T layer) {
    if (across == Axis::Z) return {column, row, layer};
    return across == Axis::Y ? Triple{column, layer, row} : Triple{layer, column, row};
  }
};

/// A grid's columns, rows and layers as the sections across an axis have them.
inline Size inSections(Size grid, Axis across) {
  if (across == Axis::Z) return grid;
  return across == Axis::Y ? Size{grid.width, grid.depth, grid.height} : Size{grid.height, grid.depth, grid.width};
}

/// Between two grids over the same box.
struct GridMap {
  GridMap(Size from, Size to)
      : factors{static_cast<float>(1.0 * to.width / from.width), static_cast<float>(1.0 * to.height / from.height),
                static_cast<float>(1.0 * to.depth / from.depth)} {}
  CELLREEL_PORTABLE Triple<float> operator()(Triple<float> place) const {
    return {(place.x + 0.5F) * factors.x - 0.5F, (place.y + 0.5F) * factors.y - 0.5F,
            (place.z + 0.5F) * factors.z - 0.5F};
  }

  Triple<float> factors;
};

CELLREEL_PORTABLE inline float interpolate(const FloatView& in, Triple<float> place) {
  const float z = clamped(place.z, 0.F, static_cast<float>(in.size.depth - 1));
  const auto first = static_cast<int>(z);
  const float own = interpolate(in.slice(first), place.x, place.y);
  const float next = interpolate(in.slice(lesser(first + 1, in.size.depth - 1)), place.x, place.y);
  return own + (z - static_cast<float>(first)) * (next - own);
}

/// Floats of `size`: the sections from layer `first` on, as the network sees them. Each is the mean of its layer.
struct CutSections {
  /// Its `toFrame` is not used.
  NetworkPlane volume;
  Size grid;
  Axis across = Axis::Z;
  int first = 0;
  Size size;

  template <class W>
  Frame run(W& worker) const {
    const NetworkPlane in = volume;
    const GridMap toVolume(grid, in.frame.size);
    const Axis axis = across;
    const int start = first;
    return filled<float>(worker, size, byVoxel(size, [=] CELLREEL_PORTABLE(int column, int row, int layer) {
                           const auto at = [&](float offset) {
                             return interpolate(in.frame, toVolume(Triple<float>::ofSection(
                                                              axis, static_cast<float>(column) / 2 - 0.25F,
                                                              static_cast<float>(row) / 2 - 0.25F,
                                                              static_cast<float>(start + layer) + offset)));
                           };
                           return in.curved(at(-0.25F) / 2 + at(0.25F) / 2);
                         }));
  }
};

/// The network's input for all sections but the `layersBeside` at either end.
struct SectionsToBlocks {
  using Result = Tensor;
  Frame cells;
  /// Optional.
  Frame nuclei;
  /// Otherwise the network is not shown the sections beside.
  bool seesDepth = false;

  template <class W>
  Tensor run(W& worker) const {
    const Size blocks{cells.width() / 2, cells.height() / 2, cells.depth() - 2 * layersBeside};
    Tensor result = allocateTensor(worker, blocks.depth, blocks.slice(), 16);
    const TensorOn<W> out(result);
    const auto first = cells.view<const float>();
    const auto second = nuclei.view<const float>();
    const float ofDepth = seesDepth ? 1 : 0;
    worker.forEachPixel(blocks, byVoxel(blocks, [=] CELLREEL_PORTABLE(int x, int y, int image) {
                          Eight<typename W::TensorNumber> block;
                          Eight<typename W::TensorNumber> beside;
                          const int layer = image + layersBeside;
                          CELLREEL_UNROLL
                          for (int tap = 0; tap < 4; ++tap) {
                            const int column = 2 * x + tap % 2;
                            const int row = 2 * y + tap / 2;
                            const float own = first(column, row, layer);
                            block.at[tap] = own;
                            block.at[4 + tap] = second.data != nullptr ? second(column, row, layer) : 0.F;
                            beside.at[tap] = ofDepth * (first(column, row, layer - layersBeside) - own);
                            beside.at[4 + tap] = ofDepth * (first(column, row, layer + layersBeside) - own);
                          }
                          out.eights(2 * x, image * blocks.height + y) = block;
                          out.eights(2 * x + 1, image * blocks.height + y) = beside;
                        }));
    return result;
  }
};

/// What the three views say of one cube.
struct alignas(16) Verdict {
  float foreground = 0;
  Triple<float> vector{};

  CELLREEL_PORTABLE void add(const Verdict& other, float weight) {
    foreground += weight * other.foreground;
    vector = {vector.x + weight * other.vector.x, vector.y + weight * other.vector.y,
              vector.z + weight * other.vector.z};
  }
  CELLREEL_PORTABLE float length() const {
    return sqrtf(vector.x * vector.x + vector.y * vector.y + vector.z * vector.z);
  }
};

/// The verdicts of a grid. They start as zeros.
struct Verdicts {
  Verdicts(Worker& worker, Size ofGrid)
      : grid(ofGrid), floats(worker.allocate(grid.withSlices({4 * grid.width, grid.height}), PixelType::F32)) {
    worker.clear(floats);
  }
  View<Verdict> view() const { return {floats.data<Verdict>(), grid}; }

  Size grid;
  Frame floats;
};

/// Adds the outputs for the layers from `first` on. Three views tell the foreground, and two each part of the vector.
struct AddSections {
  Tensor outputs;
  Verdicts verdicts;
  Axis across = Axis::Z;
  int first = 0;

  template <class W>
  Frame run(W& worker) const {
    const TensorOn<W> in(outputs);
    const View<Verdict> out = verdicts.view();
    const Size all = inSections(verdicts.grid, across);
    const Size size{all.width, all.height, outputs.count};
    const int rowsOfAnImage = outputs.size.height;
    const Axis axis = across;
    const int start = first;
    worker.forEachPixel(
        size, byVoxel(size, [=] CELLREEL_PORTABLE(int column, int row, int image) {
          const auto sumOf = [&](int plane) {
            float sum = 0;
            for (int tap = 0; tap < 4; ++tap)
              sum += static_cast<float>(
                  in.inPlane(plane, 2 * column + tap % 2, 2 * (image * rowsOfAnImage + row) + tap / 2));
            // Weights that overflow give no number.
            return fabsf(sum) < HUGE_VALF ? sum : 0;
          };
          const auto at = Triple<int>::ofSection(axis, column, row, start + image);
          out(at.x, at.y, at.z)
              .add({sumOf(Foreground) / 12, Triple<float>::ofSection(axis, sumOf(VectorX) / 8, sumOf(VectorY) / 8, 0)},
                   1);
        }));
    return verdicts.floats;
  }
};

/// The index of the cube that is nearest to a place.
CELLREEL_PORTABLE inline u32 cubeAt(Size grid, Triple<float> place) {
  const auto nearest = [](float own, int count) { return clamped(static_cast<int>(rintf(own)), 0, count - 1); };
  return (nearest(place.z, grid.depth) * grid.height + nearest(place.y, grid.height)) * grid.width +
         nearest(place.x, grid.width);
}

/// One step along a verdict's vector, of at most `longest` cubes.
CELLREEL_PORTABLE inline Triple<float> stepFrom(Triple<float> place, const Verdict& verdict, float longest) {
  const float share = longest / greater(verdict.length(), fullVector / 2);
  return {place.x + share * verdict.vector.x, place.y + share * verdict.vector.y, place.z + share * verdict.vector.z};
}

/// For each cube, the index of the one that following the vectors leads to.
struct FollowVerdicts {
  Verdicts verdicts;

  template <class W>
  Frame run(W& worker) const {
    const View<Verdict> in = verdicts.view();
    Frame ends = filled<u32>(worker, in.size, byVoxel(in.size, [=] CELLREEL_PORTABLE(int x, int y, int z) {
                               Triple<float> place{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
                               for (int step = 0; step < 3; ++step)
                                 place = stepFrom(place, in.data[cubeAt(in.size, place)], 1);
                               return cubeAt(in.size, place);
                             }));
    // Each round takes three more jumps of the round before, so the paths grow to 192 steps.
    for (int round = 0; round < 3; ++round) {
      const Frame before = ends;
      const auto jumps = before.view<const u32>();
      ends = filled<u32>(worker, in.size, [=] CELLREEL_PORTABLE(int x, int row) {
        return jumps.data[jumps.data[jumps.data[jumps(x, row)]]];
      });
    }
    return ends;
  }
};

/// Fills the `Sinks` of a volume, whose `reached` is of the grid's size. Each end also marks the cubes after it, so
/// that those of one cell touch.
struct CollectVolumeSinks {
  Verdicts verdicts;
  /// From FollowVerdicts.
  Frame ends;
  float leastForeground = 0;
  Sinks sinks;

  CELLREEL_PORTABLE static Verdict verdictAt(View<Verdict> in, Triple<float> place) {
    const Triple<float> low{floorf(place.x), floorf(place.y), floorf(place.z)};
    const auto weightOf = [](float beyond, int side) { return side == 1 ? beyond : 1 - beyond; };
    Verdict sum;
    CELLREEL_UNROLL
    for (int corner = 0; corner < 8; ++corner)
      sum.add(in.nearest(static_cast<int>(low.x) + corner % 2, static_cast<int>(low.y) + corner / 2 % 2,
                         static_cast<int>(low.z) + corner / 4),
              weightOf(place.x - low.x, corner % 2) * weightOf(place.y - low.y, corner / 2 % 2) *
                  weightOf(place.z - low.z, corner / 4));
    return sum;
  }

  template <class W>
  Frame run(W& worker) const {
    const View<Verdict> in = verdicts.view();
    const auto* leadsTo = ends.data<const u32>();
    const auto sink = sinks.ofPixels.view<u32>();
    const auto confidence = sinks.confidence.view<u16>();
    const auto reached = sinks.reached.view<u32>();
    const GridMap toGrid(sink.size, in.size);
    const float least = leastForeground;
    worker.forEachPixel(
        sink.size, byVoxel(sink.size, [=] CELLREEL_PORTABLE(int x, int y, int z) {
          sink(x, y, z) = 0;
          const Triple<float> place = toGrid({static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)});
          const Verdict verdict = verdictAt(in, place);
          if (verdict.foreground <= least) return;
          // A first step from the exact place keeps the borders between cells smooth.
          const auto end = static_cast<int>(leadsTo[cubeAt(in.size, stepFrom(place, verdict, 1))]);
          sink(x, y, z) = end + 1;
          confidence(x, y, z) = static_cast<u16>(Sinks::fullConfidence * lesser(verdict.length() / fullVector, 1.F));
          if (loadShared(reached.data[end]) == 2) return;
          const int row = end / in.size.width;
          for (int corner = 7; corner >= 0; --corner)
            raiseAtomically(&reached.nearest(end % in.size.width + corner % 2, row % in.size.height + corner / 2 % 2,
                                             row / in.size.height + corner / 4),
                            corner == 0 ? 2U : 1U);
        }));
    return sinks.ofPixels;
  }
};

using SectionOps = OpList<CutSections, SectionsToBlocks, AddSections, FollowVerdicts, CollectVolumeSinks>;

}  // namespace cellreel::op
