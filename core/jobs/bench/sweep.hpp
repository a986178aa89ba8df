#pragma once

#include "core/engine/engines.hpp"
#include "core/engine/recipe/recipe.hpp"
#include "core/formats/source.hpp"

namespace cellreel {

struct SweepPoint {
  /// The frame's side in pixels, or the movie's length in frames.
  int extent = 0;
  /// Nothing where that backend is absent or the work does not fit its memory.
  std::optional<double> cpuMs;
  std::optional<double> gpuMs;
};

/// A recipe's time from host memory to host memory.
struct Sweep {
  std::string cpuName;
  std::string gpuName;
  /// One frame in steady play.
  std::vector<SweepPoint> bySide{};
  /// A whole movie of the source's size, from a cold start.
  std::vector<SweepPoint> byLength{};
};

struct SweepExtents {
  std::vector<int> sides{50, 100, 200, 400, 512, 1024, 2048, 4096};
  std::vector<int> lengths{1, 2, 5, 10, 20, 50};
};

/// Times the recipe on the source's own frames, mirrored out to each size. `report` gets the sweep after each point.
Sweep runSweep(Engines& engines, const Source& source, const Recipe& recipe, const SweepExtents& extents,
               const std::function<void(const Sweep&)>& report = {}, const std::stop_token& stop = {});

/// The extent from which the GPU is faster at every point, interpolated on log axes; nothing if it is not at the last.
std::optional<double> crossoverOf(const std::vector<SweepPoint>& points);

/// Keeps where the GPU overtook the CPU, for the backend `auto`.
void rememberSweep(const Sweep& sweep, const Recipe& recipe);

std::string toCsv(const Sweep& sweep);

}  // namespace cellreel
