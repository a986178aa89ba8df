#include "core/methods/signals/cell_cycle.hpp"

#include <array>

#include "core/base/statistics.hpp"

namespace cellreel {
namespace {

/// How far a marker is on in each frame of each cell, from 0 to 1. It is a half at the level.
class MarkerGauge {
 public:
  MarkerGauge(const Traces& traces, double level) : level_(level) {
    std::vector<double> highs;
    for (const auto& [label, trace] : traces) highs.push_back(highOf(trace));
    // Cells that never have the marker on must not lower it.
    const double faintest = quantile(highs, 0.95) / 5;
    std::erase_if(highs, [&](double high) { return high < faintest; });
    usual_ = median(highs);
  }

  std::vector<double> along(const Trace& trace) const {
    // Cells make more or less of it, but one that shows little has not reached its own top.
    const double threshold = level_ * greater(highOf(trace), usual_ / 2);
    std::vector<double> amounts(trace.values.size());
    std::ranges::transform(trace.values, amounts.begin(),
                           [&](float value) { return threshold > 0 ? clamped(value / threshold - 0.5, 0.0, 1.0) : 0; });
    return amounts;
  }

 private:
  static double highOf(const Trace& trace) { return quantile({trace.values.begin(), trace.values.end()}, 0.95); }

  double level_;
  double usual_;
};

/// G1 begins with both markers off.
enum CycleState { Colourless, FirstOn, BothOn, SecondOn };
constexpr int stateCount = 4;

/// The states that fit best if they follow each other in their order, by Viterbi's method. Returns their misfit.
double fitStates(const std::vector<double>& first, const std::vector<double>& second, std::vector<float>& phases) {
  // A stray frame is cheaper than a step forward and all the way round.
  const auto costOfStep = [](int from, int to) {
    const int steps = (to - from + stateCount) % stateCount;
    // Within one track, a new G1 means that a division was missed.
    return to < from ? 3.0 + steps : 0.3 * steps * steps;
  };
  std::array<double, stateCount> costs{};
  std::vector<std::array<int, stateCount>> cameFrom(first.size());
  for (std::size_t index = 0; index < first.size(); ++index) {
    const std::array before = costs;
    for (int state = 0; state < stateCount; ++state) {
      int& best = cameFrom[index].at(state) = state;
      for (int from = 0; from < stateCount; ++from)
        if (before.at(from) + costOfStep(from, state) < before.at(best) + costOfStep(best, state)) best = from;
      costs.at(state) = before.at(best) + costOfStep(best, state) +
                        (state == FirstOn || state == BothOn ? 1 - first[index] : first[index]) +
                        (state >= BothOn ? 1 - second[index] : second[index]);
    }
  }
  constexpr std::array phaseOf{CyclePhase::G1, CyclePhase::G1, CyclePhase::EarlyS, CyclePhase::SG2M};
  auto state = static_cast<int>(std::ranges::min_element(costs) - costs.begin());
  for (auto index = std::ssize(first) - 1; index >= 0; --index) {
    phases[index] = static_cast<float>(phaseOf.at(state));
    state = cameFrom[index].at(state);
  }
  return std::ranges::min(costs);
}

}  // namespace

CyclePhases phasesOf(const Traces& ofG1, const Traces& ofSG2M, double level) {
  const MarkerGauge first(ofG1, level);
  const MarkerGauge second(ofSG2M, level);
  CyclePhases found{ofG1};
  for (auto& [label, trace] : found.phases)
    found.misfit += fitStates(first.along(ofG1.at(label)), second.along(ofSG2M.at(label)), trace.values);
  return found;
}

}  // namespace cellreel
