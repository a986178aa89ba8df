#pragma once

#include "core/compute/ops/level_rules.hpp"
#include "core/compute/ops/warp_ops.hpp"

// Normalised mutual information, for several trial transforms at once.
namespace cellreel::op {

constexpr int similarityBins = 32;
constexpr int jointBins = similarityBins * similarityBins;

/// Floats, and the range of values that their bins cover.
struct BinnedImage {
  View<const float> pixels;
  float low = 0;
  float binsPerValue = 0;

  /// Smoothing has made up the outermost pixels.
  CELLREEL_PORTABLE bool holds(float x, float y) const {
    constexpr int margin = 2;
    return x >= margin && y >= margin && x <= static_cast<float>(pixels.size.width - 1 - margin) &&
           y <= static_cast<float>(pixels.size.height - 1 - margin);
  }
  CELLREEL_PORTABLE float binAt(float x, float y) const {
    return clamped((interpolate(pixels, x, y) - low) * binsPerValue, 0.F, similarityBins - 1.001F);
  }
};

struct ReferenceSample {
  float x = 0;
  float y = 0;
  /// -1 where there is no value.
  int bin = 0;
};

/// Yields a table with one ReferenceSample from each cell of a grid. Scattering them within the cells keeps the
/// similarity from favouring shifts by whole pixels.
struct SampleReference {
  BinnedImage image;
  Size grid;
  PixelMap gridToImage;

  template <class W>
  Frame run(W& worker) const {
    Frame table = worker.template allocateUnsetTable<ReferenceSample>(static_cast<int>(grid.pixels()));
    const View<ReferenceSample> samples{table.data<ReferenceSample>(), grid};
    const BinnedImage in = image;
    const PixelMap to = gridToImage;
    worker.forEachPixel(grid, [=] CELLREEL_PORTABLE(int column, int row) {
      const u64 bits = mixBits(static_cast<u64>(row) * samples.size.width + column + 1);
      const float across = static_cast<float>(column) + static_cast<float>(bits & 0xFFFFU) / 65536;
      const float down = static_cast<float>(row) + static_cast<float>(bits >> 48U) / 65536;
      const float x = to.mapX(across, down);
      const float y = to.mapY(across, down);
      samples(column, row) = {x, y, in.holds(x, y) ? static_cast<int>(rintf(in.binAt(x, y))) : -1};
    });
    return table;
  }
};

/// Yields `jointBins` u32 for each of a table of PixelMaps. Each backend has its own code for it.
struct JointHistograms {
  /// A sample is shared between two bins of the moving image, which makes the similarity smooth.
  static constexpr u32 sampleWeight = 256;

  Frame samples;
  BinnedImage moving;
  Frame maps;

  int sampleCount() const { return static_cast<int>(samples.bytes() / sizeof(ReferenceSample)); }
  int mapCount() const { return static_cast<int>(maps.bytes() / sizeof(PixelMap)); }

  template <class Add>
  CELLREEL_PORTABLE static void count(const ReferenceSample& sample, const PixelMap& map, const BinnedImage& moving,
                                      const Add& add) {
    const float x = map.mapX(sample.x, sample.y);
    const float y = map.mapY(sample.x, sample.y);
    if (sample.bin < 0 || !moving.holds(x, y)) return;
    const auto place = static_cast<u32>(static_cast<int>(moving.binAt(x, y) * sampleWeight));
    const u32 bin = sample.bin * similarityBins + place / sampleWeight;
    add(bin, sampleWeight - place % sampleWeight);
    add(bin + 1, place % sampleWeight);
  }
};

/// Yields a table of doubles: (H(a) + H(b)) / H(a, b) for each map, or 1 where under a fifth of the samples overlap.
struct Similarities {
  JointHistograms histograms;

  struct Part {
    double total = 0;
    double joint = 0;
    double marginal = 0;
  };

  CELLREEL_PORTABLE static double timesItsLog(double count) { return count > 0 ? count * portableLog(count) : 0; }

  template <class W>
  Frame run(W& worker) const {
    const int maps = histograms.mapCount();
    const Frame counted = worker.run(histograms);
    const Frame termTable = worker.template allocateTable<double>(maps * jointBins);
    const Frame partTable = worker.template allocateTable<Part>(maps * similarityBins);
    Frame table = worker.template allocateTable<double>(maps);
    const auto* counts = counted.data<const u32>();
    const View<double> terms{termTable.data<double>(), {jointBins, maps}};
    worker.forEachPixel(terms.size, [=] CELLREEL_PORTABLE(int bin, int map) {
      terms(bin, map) = timesItsLog(counts[map * jointBins + bin]);
    });
    const View<Part> parts{partTable.data<Part>(), {similarityBins, maps}};
    auto* out = table.data<double>();
    worker.forEachPixel(parts.size, [=] CELLREEL_PORTABLE(int bin, int map) {
      const View<const u32> joint{counts + map * jointBins, {similarityBins, similarityBins}};
      Part part;
      double column = 0;
      for (int other = 0; other < similarityBins; ++other) {
        part.total += joint(other, bin);
        part.joint += terms(bin * similarityBins + other, map);
        column += joint(bin, other);
      }
      part.marginal = timesItsLog(part.total) + timesItsLog(column);
      parts(bin, map) = part;
    });
    const double fewest = 0.2 * JointHistograms::sampleWeight * histograms.sampleCount();
    worker.forEachPixel({maps, 1}, [=] CELLREEL_PORTABLE(int map, int) {
      Part all;
      for (int bin = 0; bin < similarityBins; ++bin) {
        const Part& part = parts(bin, map);
        all = {all.total + part.total, all.joint + part.joint, all.marginal + part.marginal};
      }
      const double whole = timesItsLog(all.total);
      out[map] = all.total >= fewest && whole > all.joint ? (2 * whole - all.marginal) / (whole - all.joint) : 1;
    });
    return table;
  }
};

using SimilarityOps = OpList<SampleReference, Similarities>;

}  // namespace cellreel::op
