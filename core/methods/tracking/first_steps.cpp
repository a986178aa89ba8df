#include "core/methods/tracking/first_steps.hpp"

#include <numeric>

#include "core/base/parallel.hpp"
#include "core/base/statistics.hpp"

namespace cellreel {
namespace {

class PatternMatcher {
 public:
  PatternMatcher(const std::vector<Detection>& earlier, const std::vector<Detection>& later, Size frame,
                 double diameter)
      : earlier_(earlier), later_(later), ofEarlier_(earlier, frame), ofLater_(later, frame), diameter_(diameter) {}

  std::vector<int> groupOf(int cell) const {
    constexpr std::size_t groupSize = 9;
    return ofEarlier_.nearest(earlier_[cell].centre, groupSize, 8 * diameter_);
  }

  /// About how many of the group find a cell like themselves after this step.
  double supportOf(const std::vector<int>& group, Point step) const {
    const double tolerance = 0.5 * diameter_;
    double support = 0;
    for (const int cell : group) {
      const Detection& own = earlier_[cell];
      double best = 0;
      for (const int other : ofLater_.within(own.centre + step, tolerance)) {
        const double miss = (later_[other].centre - own.centre - step).length() / tolerance;
        const double unlikeness =
            std::log(ratioOf(own.area, later_[other].area)) + (own.stretch - later_[other].stretch).length();
        best = greater(best, (1 - miss * miss / 2) / (1 + std::pow(unlikeness / 0.2, 2)));
      }
      support += best;
    }
    return support;
  }

  /// Of equal ones, the shortest.
  std::pair<Point, double> bestStepOf(int cell) const {
    constexpr std::size_t mostCandidates = 40;
    const std::vector<int> group = groupOf(cell);
    std::pair<Point, double> best;
    for (const int other : ofLater_.nearest(earlier_[cell].centre, mostCandidates, 5 * diameter_)) {
      const Point step = later_[other].centre - earlier_[cell].centre;
      if (const double support = supportOf(group, step); support > 1.1 * best.second) best = {step, support};
    }
    return best;
  }

 private:
  const std::vector<Detection>& earlier_;
  const std::vector<Detection>& later_;
  DetectionIndex ofEarlier_;
  DetectionIndex ofLater_;
  double diameter_;
};

}  // namespace

std::vector<Point> guessSteps(const std::vector<Detection>& earlier, const std::vector<Detection>& later, Size frame,
                              double diameter) {
  constexpr int fewestCells = 10;
  constexpr int mostSamples = 40;
  const auto count = static_cast<int>(earlier.size());
  std::vector<Point> steps(count);
  if (count < fewestCells) return steps;
  const PatternMatcher matcher(earlier, later, frame, diameter);
  std::vector<double> leads;
  for (int cell = 0; cell < count; cell += count / mostSamples + 1) {
    const auto [step, support] = matcher.bestStepOf(cell);
    const bool isClear = support > 2 && support > 1.4 * matcher.supportOf(matcher.groupOf(cell), {});
    leads.push_back(isClear ? 1 : 0);
  }
  if (meanOfFinite(leads) < 0.3) return steps;

  std::vector<std::pair<Point, double>> best(count);
  parallelFor(count, [&](int cell) { best[cell] = matcher.bestStepOf(cell); });
  // A cell that leaves the field matches by chance, so each takes the best supported step of its group.
  parallelFor(count, [&](int cell) {
    steps[cell] =
        best[std::ranges::max(matcher.groupOf(cell), {}, [&](int other) { return best[other].second; })].first;
  });
  return steps;
}

}  // namespace cellreel
