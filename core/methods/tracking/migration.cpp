#include "core/methods/tracking/migration.hpp"

#include <numbers>

#include "core/base/parallel.hpp"
#include "core/base/statistics.hpp"
#include "core/methods/measuring/scene.hpp"
#include "core/methods/statistics/line_fit.hpp"

namespace cellreel {
namespace {

class LagBins {
 public:
  LagBins(double interval, int count) : perTime_(1 / interval), bins_(count + 1) {}

  /// Adds `valueOf(earlier, later)` for each pair within reach in each walk. The sums do not depend on the threads.
  void addPairs(const std::vector<Walk>& walks, const auto& valueOf) {
    constexpr int walksTogether = 100;
    std::vector<LagBins> parts(divideUp(static_cast<int>(walks.size()), walksTogether), *this);
    parallelInStretches(static_cast<int>(walks.size()), walksTogether, [&](int first, int end) {
      for (int walk = first; walk < end; ++walk) parts[first / walksTogether].addPairsOf(walks[walk], valueOf);
    });
    for (const LagBins& part : parts)
      for (std::size_t bin = 0; bin < bins_.size(); ++bin) add(bin, part.bins_[bin]);
  }

  std::vector<AtLag> means() const {
    std::vector<AtLag> means;
    for (const auto [lag, value, pairs] : bins_)
      if (pairs > 0) means.push_back({lag / pairs, value / pairs, pairs});
    return means;
  }

 private:
  void add(std::size_t bin, AtLag more) {
    bins_[bin] = {bins_[bin].lag + more.lag, bins_[bin].value + more.value, bins_[bin].pairs + more.pairs};
  }

  void addPairsOf(const Walk& points, const auto& valueOf) {
    for (auto earlier = points.begin(); earlier != points.end(); ++earlier)
      for (auto later = earlier + 1; later != points.end(); ++later) {
        const double lag = later->time - earlier->time;
        const double place = lag * perTime_ + 0.5;
        if (const bool binned = place >= 0 && place < static_cast<double>(bins_.size()); !binned) break;
        add(static_cast<std::size_t>(place), {lag, valueOf(earlier->place, later->place), 1});
      }
  }

  double perTime_;
  std::vector<AtLag> bins_;
};

double usualIntervalOf(const std::vector<Walk>& walks) {
  constexpr std::size_t enough = 5000;
  std::vector<double> intervals;
  for (const Walk& walk : walks)
    for (std::size_t step = 1; step < walk.size() && intervals.size() < enough; ++step)
      intervals.push_back((walk[step].time - walk[step - 1].time) / (walk[step].frame - walk[step - 1].frame));
  return intervals.empty() ? 1 : median(intervals);
}

/// Each step's direction, of length 1, at the step's middle time.
Walk headingsOf(const Walk& walk) {
  Walk headings;
  for (std::size_t step = 1; step < walk.size(); ++step) {
    const Point way = walk[step].place - walk[step - 1].place;
    if (walk[step].frame == walk[step - 1].frame + 1 && way != Point())
      headings.push_back({walk[step].frame, (walk[step].time + walk[step - 1].time) / 2, way * (1 / way.length())});
  }
  return headings;
}

std::vector<AtLag> squaredDisplacementOf(const std::vector<Walk>& walks, int mostLags) {
  LagBins displacements(usualIntervalOf(walks), mostLags);
  displacements.addPairs(walks, [](Point from, Point to) { return (to - from).dot(to - from); });
  return displacements.means();
}

/// The mean products of a step with itself, and with each of the next three.
using StepProducts = std::array<FiniteMean, 4>;

/// Only steps of about this interval count.
void addProducts(const Walk& walk, double interval, StepProducts& products) {
  const auto stepTo = [&](std::size_t index) { return walk[index].place - walk[index - 1].place; };
  const auto isUsual = [&](std::size_t index) {
    return index < walk.size() && std::abs(walk[index].time - walk[index - 1].time - interval) < interval / 4;
  };
  for (std::size_t first = 1; first < walk.size(); ++first)
    for (std::size_t lag = 0; lag < products.size() && isUsual(first + lag); ++lag)
      products.at(lag).add(stepTo(first).dot(stepTo(first + lag)));
}

}  // namespace

double jitterOf(const std::vector<Walk>& walks) {
  constexpr double fewestSteps = 50;
  StepProducts products;
  for (const double interval = usualIntervalOf(walks); const Walk& walk : walks) addProducts(walk, interval, products);
  if (products[2].count < fewestSteps) return 0;
  const auto [own, next, second, third] = std::array{products[0].value(), products[1].value(), products[2].value(),
                                                     products[products[3].count < fewestSteps ? 2 : 3].value()};
  const double margin = 2 * own / std::sqrt(2 * products[2].count);
  // Motion that is held back undoes its steps too, but over several of them.
  const double expected = second < -margin ? 6 * second : second + clamped(second - third, 0.0, greater(0.0, second));
  const bool zigzags = next < -0.5 * own - margin;
  return expected - next < margin || zigzags ? 0 : lesser(2 * lesser(expected - next, (own - next) / 3), own);
}

Migration::Migration(const std::vector<Walk>& walks, int mostLags) : jitter(jitterOf(walks)) {
  LagBins directions(usualIntervalOf(walks), mostLags);
  double turned = 0;
  double turnCount = 0;
  std::vector<Walk> allHeadings(walks.size());
  std::ranges::transform(walks, allHeadings.begin(), headingsOf);
  directions.addPairs(allHeadings, [](Point first, Point second) { return first.dot(second); });
  for (const Walk& headings : allHeadings) {
    for (std::size_t step = 1; step < headings.size(); ++step) {
      if (headings[step].frame != headings[step - 1].frame + 1) continue;
      const double share =
          std::acos(clamped(headings[step].place.dot(headings[step - 1].place), -1.0, 1.0)) / std::numbers::pi;
      ++turns.at(lesser(turningBins - 1, static_cast<int>(share * turningBins)));
      turned += 180 * share;
      ++turnCount;
    }
  }
  squaredDisplacement = squaredDisplacementOf(walks, mostLags);
  directionCorrelation = directions.means();
  meanTurnDeg = turned / turnCount;
}

double Migration::exponent() const {
  std::vector<Point> points;
  for (const AtLag& each : squaredDisplacement)
    if (each.value > 1.1 * jitter && points.size() < clamped<std::size_t>(squaredDisplacement.size() / 4, 3, 10))
      points.push_back({std::log(each.lag), std::log(each.value - jitter)});
  return points.size() < 3 ? NAN : LineFit(points).slope;
}

double Migration::persistenceTime() const {
  // Below this, the logarithm is mostly noise.
  constexpr double leastCorrelation = 0.15;
  constexpr double leastFall = 0.2;
  constexpr double fewestPairs = 10;
  std::vector<Point> points;
  for (const AtLag& each : directionCorrelation) {
    if (each.value < leastCorrelation || each.pairs < fewestPairs) break;
    points.push_back({each.lag, std::log(each.value)});
  }
  if (points.size() < 2) return NAN;
  // The line need not start at 1, since errors of place lower all correlations alike.
  const double slope = LineFit(points).slope;
  return -slope * (points.back().x - points.front().x) >= leastFall ? -1 / slope : NAN;
}

double lengthOf(const Walk& walk) {
  double length = 0;
  for (std::size_t step = 1; step < walk.size(); ++step) length += (walk[step].place - walk[step - 1].place).length();
  return length;
}

double speedOf(const Walk& walk, double jitter) {
  if (walk.size() < 2) return NAN;
  FiniteMean squares;
  for (std::size_t step = 1; step < walk.size(); ++step)
    squares.add(std::pow((walk[step].place - walk[step - 1].place).length(), 2));
  const double trueShare =
      jitter > 0 ? std::sqrt(1 - lesser(jitter, squares.value()) / greater(jitter, squares.value())) : 1;
  return trueShare * lengthOf(walk) / (walk.back().time - walk.front().time);
}

double diffusionOf(const Walk& walk, int dimensions) {
  constexpr double fewestSteps = 10;
  StepProducts products;
  const double interval = usualIntervalOf({walk});
  addProducts(walk, interval, products);
  if (products[1].count < fewestSteps) return NAN;
  return (products[0].value() + 2 * products[1].value()) / (2 * dimensions * interval);
}

std::vector<Walk> walksOf(const Lineage& lineage, const MovieInfo& info, FrameRange range) {
  const Lengths lengths(info, lineage.framing.step);
  constexpr int tracksWorthAThread = 200;
  std::vector<Walk> walks(lineage.tracks.size());
  parallelInStretches(static_cast<int>(walks.size()), tracksWorthAThread, [&](int first, int end) {
    for (int index = first; index < end; ++index) {
      const Track& track = lineage.tracks[index];
      walks[index].reserve(track.visits.size());
      for (const Visit visit : track.visits)
        if (range.contains(visit.frame) && (!track.death || visit.frame <= track.death.frame))
          walks[index].push_back({visit.frame, info.timeOf(visit.frame).value_or(visit.frame),
                                  lengths.of(lineage.cell(visit).centre - lineage.detections[visit.frame]->offset)});
    }
  });
  return walks;
}

double forwardIndexOf(const Walk& walk, double directionDeg) {
  const double angle = directionDeg * std::numbers::pi / 180;
  return (walk.back().place - walk.front().place).dot({std::cos(angle), -std::sin(angle)}) / lengthOf(walk);
}

Table msdTable(const Lineage& lineage, const MovieInfo& info, FrameRange range) {
  constexpr int mostLags = 100;
  const Lengths lengths(info, lineage.framing.step);
  Table table{{lengths.duration("lag", "lag", ColumnKind::Identifier),
               lengths.area("msd", "MSD"),
               {"pairs", "pairs", {}, ColumnKind::Diagnostic}},
              {}};
  for (const auto [lag, value, pairs] : squaredDisplacementOf(walksOf(lineage, info, range), mostLags))
    table.values.insert(table.values.end(), {lag, value, pairs});
  return table;
}

}  // namespace cellreel
