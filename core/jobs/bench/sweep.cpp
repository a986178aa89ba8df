#include "core/jobs/bench/sweep.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/base/statistics.hpp"
#include "core/base/stopwatch.hpp"
#include "core/base/text.hpp"
#include "core/engine/backend_choice.hpp"
#include "core/jobs/bench/recipe_timing.hpp"

namespace cellreel {
namespace {

Frame mirroredOut(const Frame& frame, int side) {
  Frame result = Frame::onHost(frame.size().withSlices({side, side}), frame.type());
  // A small square comes from the middle, where the cells are most likely.
  const int left = greater(0, (frame.width() - side) / 2);
  const int top = greater(0, (frame.height() - side) / 2);
  visitPixelType(frame.type(), [&]<class T>(T) {
    for (int z = 0; z < frame.depth(); ++z)
      for (int y = 0; y < side; ++y)
        for (int x = 0; x < side; ++x)
          result.view<T>()(x, y, z) =
              frame.view<T>()(mirrored(left + x, frame.width()), mirrored(top + y, frame.height()), z);
  });
  return result;
}

double wholeMovieMs(Engine& engine, const Clip& clip, int length, const Recipe& recipe, const std::stop_token& stop) {
  Lane lane(engine, {.cache = CachePolicy::Bypass});
  lane.worker().setStopToken(stop);
  const Stopwatch clock;
  const Plan plan = bindRecipe(lane, clip.played(length), recipe);
  for (int frame = 0; frame < length; ++frame) lane.worker().download(lane.frameOf(plan, plan.output(), frame));
  return clock.elapsedMs();
}

SweepPoint measure(Engines& engines, int extent, const std::function<double(Engine&)>& time) {
  const auto on = [&](Engine* engine) -> std::optional<double> {
    try {
      return engine != nullptr ? std::optional(time(*engine)) : std::nullopt;
    } catch (const MemoryError&) {
      return {};
    }
  };
  return {extent, on(&engines.cpu()), on(engines.gpu())};
}

}  // namespace

Sweep runSweep(Engines& engines, const Source& source, const Recipe& recipe, const SweepExtents& extents,
               const std::function<void(const Sweep&)>& report, const std::stop_token& stop) {
  constexpr int distinctFrames = 3;
  constexpr TimingLimits limits{.frames = 12, .budgetMs = 400};
  Sweep sweep{.cpuName = engines.cpu().backend().hardwareName(),
              .gpuName = engines.gpu() != nullptr ? engines.gpu()->backend().hardwareName() : ""};
  const Clip clip = clipOf(source, recipe, distinctFrames);
  for (const int side : extents.sides) {
    // A volume grows to no more voxels than the largest flat frame has pixels.
    if (side * std::sqrt(source.size().depth) > std::ranges::max(extents.sides)) break;
    Clip resized = clip;
    for (Frame& frame : resized.frames) frame = mirroredOut(frame, side);
    sweep.bySide.push_back(measure(
        engines, side, [&](Engine& engine) { return median(timeRecipe(engine, resized, recipe, limits, stop).wall); }));
    if (report) report(sweep);
  }
  for (const int length : extents.lengths) {
    sweep.byLength.push_back(measure(engines, length, [&](Engine& engine) {
      Samples runs;
      for (const Stopwatch spent; runs.size() < 5 && spent.elapsedMs() < limits.budgetMs;)
        runs.push_back(wholeMovieMs(engine, clip, length, recipe, stop));
      return median(runs);
    }));
    if (report) report(sweep);
  }
  return sweep;
}

std::optional<double> crossoverOf(const std::vector<SweepPoint>& points) {
  std::optional<double> crossover;
  double leadAbove = 0;
  for (std::size_t above = points.size(); above > 0; --above) {
    const auto [extent, cpuMs, gpuMs] = points[above - 1];
    if (!cpuMs || !gpuMs) continue;
    const double lead = std::log(*cpuMs / *gpuMs);
    if (lead <= 0)
      return crossover ? std::optional(extent * std::pow(*crossover / extent, lead / (lead - leadAbove)))
                       : std::nullopt;
    crossover = extent;
    leadAbove = lead;
  }
  return crossover;
}

void rememberSweep(const Sweep& sweep, const Recipe& recipe) {
  if (sweep.gpuName.empty() || sweep.bySide.empty()) return;
  const auto crossover = crossoverOf(sweep.bySide);
  // Outside the sizes measured, the nearest measurement holds.
  rememberCrossover(sweep.cpuName, sweep.gpuName, recipe,
                    crossover == sweep.bySide.front().extent ? 0 : crossover.value_or(2.0 * maxFrameSide));
}

std::string toCsv(const Sweep& sweep) {
  const auto cell = [](std::optional<double> ms) { return ms ? fmt::format("{:.4f}", *ms) : std::string(); };
  std::string text = "sweep,side_px,frames,cpu_ms,gpu_ms,cpu,gpu\n";
  const std::string hardware = csvText(sweep.cpuName) + "," + csvText(sweep.gpuName);
  for (const SweepPoint& point : sweep.bySide)
    text += fmt::format("size,{},1,{},{},{}\n", point.extent, cell(point.cpuMs), cell(point.gpuMs), hardware);
  for (const SweepPoint& point : sweep.byLength)
    text += fmt::format("length,,{},{},{},{}\n", point.extent, cell(point.cpuMs), cell(point.gpuMs), hardware);
  return text;
}

}  // namespace cellreel
