#include "core/methods/signals/activity.hpp"

#include <numeric>
#include <span>

#include "core/base/parallel.hpp"
#include "core/base/statistics.hpp"
#include "core/methods/signals/cell_signal.hpp"
#include "core/methods/signals/resting_level.hpp"

namespace cellreel {
namespace {

using ActiveCells = std::map<u32, CellActivity>;

/// A closed shutter would cut each event in two. No biology darkens nearly all cells for a single frame.
std::vector<int> dropDarkFrames(Traces& traces, std::size_t frameCount) {
  constexpr double fewestCells = 3;
  std::vector<FiniteMean> darkShares(frameCount);
  for (const auto& [label, trace] : traces)
    for (int index = 1; index + 1 < trace.size(); ++index)
      darkShares[trace.frames[index]].add(
          4 * trace.values[index] < lesser(trace.values[index - 1], trace.values[index + 1]) ? 1.0 : 0.0);
  std::vector<int> dark;
  for (int frame = 0; const FiniteMean share : darkShares) {
    if (share.count >= fewestCells && share.value() > 0.9) dark.push_back(frame);
    ++frame;
  }
  for (auto& [label, trace] : traces)
    for (const int frame : dark)
      if (const int index = trace.indexFrom(frame); index < trace.size() && trace.frames[index] == frame) {
        trace.frames.erase(trace.frames.begin() + index);
        trace.values.erase(trace.values.begin() + index);
      }
  std::erase_if(traces, [](const auto& entry) { return entry.second.frames.empty(); });
  return dark;
}

/// The mean of the last few values before an index; nothing for a cell that comes later.
double levelBefore(const Trace& trace, int index) {
  constexpr int count = 5;
  return meanOfFinite({trace.values.begin() + greater(0, index - count), trace.values.begin() + index});
}

/// Until the mean response of all cells has nearly died away.
int lengthOfResponses(const ActiveCells& cells, const std::vector<int>& starts) {
  constexpr int shortest = 10;
  std::vector<FiniteMean> byLag;
  for (std::size_t stimulus = 0; stimulus + 1 < starts.size(); ++stimulus) {
    byLag.resize(greater<std::size_t>(byLag.size(), starts[stimulus + 1] - starts[stimulus]));
    for (const auto& [label, cell] : cells) {
      const Trace& trace = cell.change;
      const int first = trace.indexFrom(starts[stimulus]);
      const double level = levelBefore(trace, first);
      for (int index = first, end = trace.indexFrom(starts[stimulus + 1]); index < end; ++index)
        byLag[trace.frames[index] - starts[stimulus]].add(trace.values[index] - level);
    }
  }
  const auto sizeOf = [](FiniteMean mean) { return mean.count > 0 ? std::abs(mean.value()) : 0; };
  const auto top = std::ranges::max_element(byLag, {}, sizeOf);
  const auto end = std::find_if(top, byLag.end(), [&](FiniteMean mean) { return sizeOf(mean) < sizeOf(*top) / 5; });
  return greater(shortest, static_cast<int>(end - byLag.begin()));
}

/// `smooth` is the cell's trace under a Gaussian of one frame.
Response responseOf(const CellActivity& cell, const std::vector<float>& smooth, double stimulus, int first, int end,
                    const ActivitySettings& settings) {
  const Trace& trace = cell.change;
  const double level = first > 0 ? levelBefore(trace, first) : 0;
  // A running baseline follows what falls, so only a fixed one can show a fall.
  const auto sizeOf = [&](float value) { return settings.window ? value - level : std::abs(value - level); };
  const auto top = static_cast<int>(std::ranges::max_element(smooth.begin() + first, smooth.begin() + end, {}, sizeOf) -
                                    smooth.begin());
  // The level before it has noise too.
  const double noise = cell.noise * std::sqrt(std::pow(noiseLeftAfter(1), 2) + 0.2);
  Response response{.occurs = sizeOf(smooth[top]) > noisesForAnEvent(end - first) * noise, .area = 0};
  const auto near =
      std::span(trace.values).subspan(greater(first, top - 1)).first(lesser(end, top + 2) - greater(first, top - 1));
  // Smoothing lowers a sharp top, while the highest value of a flat one is noise.
  const float highest = std::ranges::max(near, {}, sizeOf);
  response.amplitude = (sizeOf(highest) > sizeOf(smooth[top]) + 2 * cell.noise ? highest : smooth[top]) - level;
  for (int index = first + 1; index < end; ++index)
    response.area += (trace.values[index - 1] / 2 + trace.values[index] / 2 - level) *
                     (settings.times[trace.frames[index]] - settings.times[trace.frames[index - 1]]);
  if (!response.occurs) return response;

  const auto shareAt = [&](int index) { return (trace.values[index] - level) / response.amplitude; };
  int half = first;
  while (shareAt(half) < 0.5 && half + 1 < end) ++half;
  const double back =
      half > 0 && shareAt(half - 1) < 0.5 ? (shareAt(half) - 0.5) / (shareAt(half) - shareAt(half - 1)) : 0;
  response.delay = greater(0.0, timeAt(trace, settings.times, half - clamped(back, 0.0, 1.0)) - stimulus);
  return response;
}

void addResponses(CellActivity& cell, const std::vector<int>& starts, int length, const ActivitySettings& settings) {
  const std::vector<float> smooth = smoothedTrace(cell.change.values, 1);
  for (std::size_t index = 0; const double stimulus : settings.stimuli) {
    const int start = starts[index++];
    const int first = cell.change.indexFrom(start);
    const int end = cell.change.indexFrom(lesser(start + length, starts[index]));
    // A cell that was not there yet may have responded or not.
    if (first < end && cell.change.frames.front() <= start)
      cell.responses[start] = responseOf(cell, smooth, stimulus, first, end, settings);
  }
}

/// A cell's correlations with all others add up to one product with the sum of all, so no pair is looked at.
void addSynchrony(ActiveCells& cells, std::size_t frameCount) {
  const auto forEachScore = [](const Trace& trace, const auto& take) {
    const double mean = std::accumulate(trace.values.begin(), trace.values.end(), 0.0) / trace.size();
    double squares = 0;
    for (const float value : trace.values) squares += (value - mean) * (value - mean);
    const double perSpread = std::sqrt(trace.size() / squares);
    for (int index = 0; squares > 0 && index < trace.size(); ++index)
      take(trace.frames[index], (trace.values[index] - mean) * perSpread);
  };
  std::vector<FiniteMean> all(frameCount);
  for (const auto& [label, cell] : cells)
    forEachScore(cell.change, [&](int frame, double score) { all[frame].add(score); });
  std::vector<CellActivity*> listed;
  for (auto& [label, cell] : cells) listed.push_back(&cell);
  parallelFor(static_cast<int>(listed.size()), [&](int index) {
    CellActivity& cell = *listed[index];
    FiniteMean products;
    forEachScore(cell.change, [&](int frame, double score) {
      products.add(score * (all[frame].sum - score) / (all[frame].count - 1));
    });
    cell.synchrony = products.value();
  });
}

}  // namespace

MovieActivity::MovieActivity(Traces traces, const ActivitySettings& settings)
    : darkFrames(dropDarkFrames(traces, settings.times.size())) {
  std::vector<std::pair<Trace*, CellActivity*>> work;
  for (auto& [label, trace] : traces) work.emplace_back(&trace, &cells[label]);
  parallelFor(static_cast<int>(work.size()), [&](int index) {
    const auto [trace, cell] = work[index];
    *cell = CellSignal(*trace, settings).activity();
    *trace = {};
  });
  addSynchrony(cells, settings.times.size());
  if (settings.stimuli.empty()) return;

  std::vector<int> starts;
  starts.reserve(settings.stimuli.size() + 1);
  for (const double stimulus : settings.stimuli) starts.push_back(frameFrom(settings.times, stimulus));
  starts.push_back(static_cast<int>(settings.times.size()));
  responseFrames = settings.responseFrames ? *settings.responseFrames : lengthOfResponses(cells, starts);
  parallelFor(static_cast<int>(work.size()),
              [&](int index) { addResponses(*work[index].second, starts, responseFrames, settings); });
}

}  // namespace cellreel
