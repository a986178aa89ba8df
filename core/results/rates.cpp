#include "core/results/rates.hpp"

#include <fmt/format.h>

#include <numbers>

#include "core/base/text.hpp"

namespace cellreel {
namespace {

/// Why a line through logarithms gives no doubling time, or nothing.
std::string objectionToGrowth(const LineFit& line, double count) {
  constexpr double leastRSquared = 0.7;
  const bool threeStandardErrorsUp = line.slope > 0 && line.rSquared * (count - 2) > 9 * (1 - line.rSquared);
  if (!threeStandardErrorsUp) return "There is no clear growth.";
  if (line.rSquared >= leastRSquared) return {};
  return fmt::format("The values scatter too widely around an exponential: R2 is {:.2f}, and must be {} or more.",
                     line.rSquared, leastRSquared);
}

Column columnOf(const Table& frames, const Rate& rate) {
  const bool timed = isTimed(frames);
  const Column& fitted = frames.described(rate.column);
  const std::string per = timed ? "_per_s" : "_per_frame";
  const ColumnUnit speed = ColumnUnit::rate(fitted.unit.sign, timed);
  if (rate.kind == RateKind::Closing) return {rate.name + "_closed" + per, fitted.title + " closed", speed};
  if (rate.kind == RateKind::Fronts) return {rate.name + per, "speed of each front", speed};
  return {rate.name + "_doubling_time" + (timed ? "_s" : "_frames"), rate.name + " doubling time",
          ColumnUnit::duration(timed)};
}

Json numberOrNull(double value) {
  return std::isfinite(value) ? Json(value) : Json();
}

}  // namespace

bool isTimed(const Table& frames) {
  return frames.rowCount() > 0 && std::isfinite(frames.at(0, frames.indexOf("time_s")));
}

std::vector<double> timesOf(const Table& frames) {
  return frames.column(isTimed(frames) ? "time_s" : "frame");
}

void requireFitWithin(std::optional<FrameRange> range, int frameCount) {
  if (range && range->first >= frameCount)
    throw InputError(
        fmt::format("The fit starts at frame {}, but the movie has frames 0 to {}.", range->first, frameCount - 1));
}

RateFit fitRate(const Table& frames, const Rate& rate, const FitChoice& choice) {
  const bool growth = rate.kind == RateKind::Growth;
  const std::vector<double> numbers = frames.column("frame");
  const std::vector<double> times = timesOf(frames);
  const std::vector<double> values = frames.column(rate.column);
  std::vector<Point> points;
  std::vector<int> framesOfPoints;
  std::set<int> leftOut;
  for (std::size_t row = 0; row < values.size(); ++row) {
    const auto frame = static_cast<int>(numbers[row]);
    if (choice.range && !choice.range->contains(frame)) continue;
    if (choice.unfit.contains(frame)) {
      leftOut.insert(frame);
    } else if (values[row] > 0) {
      points.push_back({times[row], growth ? std::log(values[row]) : values[row]});
      framesOfPoints.push_back(frame);
    }
  }
  const std::string warned = leftOut.empty() ? "" : fmt::format(" Left out for a warning: {}.", framesText(leftOut));
  const std::size_t fewest = growth ? 3 : 2;
  if (points.size() < fewest)
    return {{}, {}, fmt::format("A fit needs {} frames with a value above 0.{}", fewest, warned)};

  const bool mayTrim = growth && !choice.range && !(rate.isCount && isSteadyButForChance(points));
  const std::span<const Point> part = mayTrim ? steadiestRiseOf(points) : std::span(points);
  const auto first = part.data() - points.data();
  const FrameRange fitted{framesOfPoints[first], framesOfPoints[first + part.size() - 1]};
  const LineFit line(part);
  if (const std::string objection = growth ? objectionToGrowth(line, static_cast<double>(part.size())) : "";
      !objection.empty())
    return {{}, fitted, objection + warned};
  const std::string slower = part.size() < points.size() ? "Growth is slower outside the fitted frames." : "";
  return {line, fitted, std::string(trimmed(slower + warned))};
}

std::vector<Column> rateColumns(const Table& frames, const std::vector<Rate>& rates) {
  std::vector<Column> columns(rates.size());
  std::ranges::transform(rates, columns.begin(),
                         [&](const Rate& rate) { return columnOf(frames, rate).asUsual(rate.usual); });
  return columns;
}

RateSummary::RateSummary(const Table& frames, const std::vector<Rate>& fitted, const FitChoice& choice) {
  const std::string span = isTimed(frames) ? "_s" : "_frames";
  for (const Rate& rate : fitted) {
    const auto [line, range, note] = fitRate(frames, rate, choice);
    const std::string name = columnOf(frames, rate).name;
    const double slope = line ? line->slope : NAN;
    const double margin = line ? line->slopeMargin() : NAN;
    if (rate.kind == RateKind::Growth) {
      const auto doubling = [](double of) { return of > 0 ? Json(std::numbers::ln2 / of) : Json(); };
      rates[name] = doubling(slope);
      details[rate.name + "_ci_low" + span] = doubling(slope + margin);
      details[rate.name + "_ci_high" + span] = doubling(slope - margin);
    } else if (rate.kind == RateKind::Closing) {
      rates[name] = numberOrNull(0 - slope);
    } else {
      details[name] = numberOrNull((0 - slope) / 2);
    }
    if (rate.fitName.empty()) continue;
    rates[rate.fitName + "_r2"] = std::isfinite(margin) ? Json(line->rSquared) : Json();
    details[rate.fitName + "_fit_first_frame"] = line ? Json(range.first) : Json();
    details[rate.fitName + "_fit_last_frame"] = line ? Json(range.last) : Json();
    details[rate.fitName + "_fit_note"] = note.empty() ? Json() : Json(note);
  }
}

}  // namespace cellreel
