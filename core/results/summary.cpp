#include "core/results/summary.hpp"

#include <fmt/format.h>

namespace cellreel {
namespace {

bool isTimed(const Table& frames) {
  return frames.rowCount() > 0 && std::isfinite(frames.at(0, frames.indexOf("time_s")));
}

}  // namespace

void TrackCensus::add(int frame, const Table& cells) {
  const std::vector<double> labels = cells.column("label");
  labelsByFrame_[frame].assign(labels.begin(), labels.end());
}

Table trackTable(const Lineage& lineage, const MovieInfo& info, FrameRange range) {
  const Lengths lengths(info);
  const bool timed = info.timeOf(0).has_value();
  Table table{{"label", "parent", "first_frame", "last_frame", timed ? "duration_s" : "duration_frames",
               "path_length_" + lengths.unit, "displacement_" + lengths.unit,
               "speed_" + lengths.unit + (timed ? "_per_s" : "_per_frame")},
              {}};
  for (u32 id = 1; id <= lineage.tracks.size(); ++id) {
    std::vector<Visit> visits = lineage.track(id).visits;
    std::erase_if(visits, [&](Visit visit) { return !range.contains(visit.frame); });
    if (visits.empty()) continue;
    const auto distance = [&](Visit from, Visit to) {
      return lengths.perPixel * (lineage.spot(to).centre - lineage.spot(from).centre).length();
    };
    double path = 0;
    for (std::size_t step = 1; step < visits.size(); ++step) path += distance(visits[step - 1], visits[step]);
    const int first = visits.front().frame;
    const int last = visits.back().frame;
    const double duration = info.timeOf(last).value_or(last) - info.timeOf(first).value_or(first);
    table.values.insert(table.values.end(), {1.0 * id, 1.0 * lineage.track(id).parent, 1.0 * first, 1.0 * last,
                                             duration, path, distance(visits.front(), visits.back()), path / duration});
  }
  return table;
}

std::vector<double> timesOf(const Table& frames) {
  return frames.column(isTimed(frames) ? "time_s" : "frame");
}

FrameRange fitRange(std::optional<FrameRange> given, int frameCount) {
  if (given && given->first >= frameCount)
    throw InputError(
        fmt::format("The fit starts at frame {}, but the movie has frames 0 to {}.", given->first, frameCount - 1));
  return given.value_or(FrameRange{0, frameCount - 1});
}

std::optional<Trend> fitRate(const Table& frames, const Rate& rate, FrameRange range) {
  const bool logarithmic = rate.kind == RateKind::Growth;
  const std::vector<double> numbers = frames.column("frame");
  const std::vector<double> times = timesOf(frames);
  const std::vector<double> values = frames.column(rate.column);
  std::vector<Point> points;
  for (std::size_t row = 0; row < values.size(); ++row)
    if (range.contains(numbers[row]) && values[row] > 0)
      points.push_back({times[row], logarithmic ? std::log(values[row]) : values[row]});
  if (points.size() < 3) return {};

  // Measured from the first point, equal values give exactly no slope.
  const auto count = static_cast<double>(points.size());
  Point mean;
  for (const Point point : points) mean = mean + (point - points.front()) * (1 / count);
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (const Point point : points) {
    const auto [x, y] = point - points.front() - mean;
    std::tie(xx, xy, yy) = std::tuple(xx + x * x, xy + x * y, yy + y * y);
  }
  mean = mean + points.front();
  const double rSquared = yy > 0 ? xy * xy / (xx * yy) : 0;
  const bool threeStandardErrorsUp = xy > 0 && rSquared * (count - 2) > 9 * (1 - rSquared);
  if (logarithmic && !threeStandardErrorsUp) return {};
  return Trend{xy / xx, mean.y - xy / xx * mean.x, rSquared};
}

Json summarise(const Table& frames, const std::vector<Rate>& rates, FrameRange range) {
  Json summary;
  for (const Rate& rate : rates) {
    const auto trend = fitRate(frames, rate, range);
    if (rate.kind == RateKind::Growth)
      summary[rate.name + (isTimed(frames) ? "_doubling_time_s" : "_doubling_time_frames")] =
          trend ? Json(std::numbers::ln2 / trend->slope) : Json();
    else
      summary[rate.name + (isTimed(frames) ? "_closed_per_s" : "_closed_per_frame")] =
          trend ? Json(0 - trend->slope) : Json();
    if (!rate.fitName.empty()) summary[rate.fitName + "_r2"] = trend ? Json(trend->rSquared) : Json();
  }
  return summary;
}

}  // namespace cellreel
