#include <fmt/format.h>

#include "core/base/statistics.hpp"
#include "core/results/report/report.hpp"

namespace cellreel {
namespace {

std::string lengthSign(const Study& study) {
  return study.digested.calibrated ? "µm" : "px";
}

Figure originFigure(const Study& study, const Panel::Entry& entry) {
  constexpr std::size_t mostTracks = 40;
  Figure figure{
      "tracks", "Tracks of " + entry.group->title(), {}, {"x, " + lengthSign(study)}, {"y, " + lengthSign(study)}};
  figure.equalScales = figure.y.reversed = true;
  figure.numbers.columns = {"name", "label", figure.x.title, figure.y.title};
  std::vector<std::pair<std::string, const std::pair<CellPlace, std::vector<Point>>*>> walks;
  for (const Replicate& replicate : entry.group->replicates)
    for (const int site : replicate.sites)
      for (const auto& walk : study.digests[site].walks) walks.emplace_back(replicate.name, &walk);
  Figure::Series ends{Figure::Style::Dots, entry.colour};
  std::set<std::string> names;
  for (const auto& [name, walk] : thinned(walks, mostTracks)) {
    Figure::Series& line = figure.series.emplace_back(Figure::Series{Figure::Style::ThinLine, entry.colour});
    for (const Point point : walk->second) {
      line.marks.push_back({.at = point, .place = walk->first});
      figure.numbers.rows.push_back(
          {name, std::to_string(walk->first.label), numberText(point.x), numberText(point.y)});
    }
    ends.marks.push_back(line.marks.back());
    names.insert(name);
  }
  figure.caption = fmt::format("{} tracks, each from its own start, from {}.", ends.marks.size(),
                               countText({static_cast<int>(names.size())}, study.design));
  if (!ends.marks.empty()) figure.series.push_back(ends);
  return figure;
}

}  // namespace

void addMigration(const Study& study, Report& report) {
  std::vector<Figure> origins;
  double reach = 0;
  for (const Panel::Entry& entry : groupsToShow(study.design))
    if (Figure figure = originFigure(study, entry); !figure.series.empty()) origins.push_back(std::move(figure));
  for (const Figure& figure : origins)
    for (const Figure::Series& line : figure.series)
      for (const Figure::Mark& mark : line.marks) reach = std::max({reach, std::abs(mark.at.x), std::abs(mark.at.y)});
  for (int number = 0; Figure & figure : origins) {
    if (origins.size() > 1) figure.name += fmt::format("-{}", ++number);
    figure.x.range = figure.y.range = {-1.08 * greater(reach, 1.0), 1.08 * greater(reach, 1.0)};
    report.figures.push_back(std::move(figure));
  }

  const std::string unit = ColumnUnit::duration(study.timeline.timed).text(study.timeline.unit);
  const double perTime = 1 / study.timeline.unit.seconds;
  const Figure msd{.name = "msd",
                   .title = "Mean squared displacement",
                   .x = {.title = "lag, " + unit, .logarithmic = true},
                   .y = {.title = "MSD, " + lengthSign(study) + "²", .logarithmic = true}};
  addCurves(study, msd, perTime, &SiteDigest::squaredDisplacement, report);
  addCurves(study, {"direction", "Direction autocorrelation", {}, {"lag, " + unit}, {"mean cosine between steps"}},
            perTime, &SiteDigest::directionCorrelation, report);
  addCurves(study, {"turns", "Turning angles", {}, {"turning angle, °"}, {"turns, % in 15°"}}, 1, &SiteDigest::turns,
            report);
}

}  // namespace cellreel
