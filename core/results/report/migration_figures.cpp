#include <fmt/format.h>

#include "core/base/statistics.hpp"
#include "core/results/report/report.hpp"

namespace cellreel {
namespace {

std::string lengthSign(const Study& study) {
  return study.digested.calibrated ? "µm" : "px";
}

/// `perTime` takes the courses' times to the unit of the axis.
void addCurves(const Study& study, const Figure& blank, double perTime,
               const std::function<Course(const SiteDigest&)>& courseOfSite, Report& report) {
  std::vector<Course> courses(study.digests.size());
  std::ranges::transform(study.digests, courses.begin(), courseOfSite);
  std::vector<double> xs = commonTimesOf(courses);
  if (blank.x.logarithmic) std::erase(xs, 0);
  const auto values = valuesAt(xs, courses);
  if (std::ranges::count_if(values, [](const auto& bySite) { return std::isfinite(meanOfFinite(bySite)); }) < 2) return;
  for (const Panel& panel : panelsOf(study.design))
    report.figures.push_back(curveFigure(study, panel, blank, xs, perTime, values));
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

/// Draws a family from `top` down, and returns the row after it.
double addFamily(const Study& study, int site, FigureColour colour, double top, Figure& figure) {
  const std::vector<FamilyMember>& family = study.digests[site].family;
  std::vector<int> leaves(family.size());
  for (auto index = std::ssize(family) - 1; index >= 0; --index) {
    leaves[index] = greater(1, leaves[index]);
    if (family[index].mother >= 0) leaves[family[index].mother] += leaves[index];
  }
  // Each cell has a band of rows, which its daughters share out.
  std::vector<double> free(family.size(), top);
  std::vector<double> rows(family.size());
  for (std::size_t index = 0; index < family.size(); ++index) {
    const auto [label, mother, firstFrame, start, end] = family[index];
    if (mother >= 0) free[index] = std::exchange(free[mother], free[mother] + leaves[index]);
    rows[index] = free[index] + (leaves[index] - 1) / 2.0;
    Figure::Series& line = figure.series.emplace_back(Figure::Series{Figure::Style::ThinLine, colour});
    const auto add = [&, place = CellPlace{site, firstFrame, label}](double time, double row) {
      line.marks.push_back({.at = {time / study.timeline.unit.seconds, row}, .place = place});
    };
    if (mother >= 0) add(family[mother].end, rows[mother]);
    add(mother >= 0 ? family[mother].end : start, rows[index]);
    add(end, rows[index]);
    figure.numbers.rows.push_back(
        {study.site(site).shortName(), std::to_string(label), std::to_string(mother >= 0 ? family[mother].label : 0),
         numberText(start / study.timeline.unit.seconds), numberText(end / study.timeline.unit.seconds)});
  }
  return top + leaves.front();
}

void addLineageFigure(const Study& study, Report& report) {
  Figure figure{.name = "lineage", .title = "Lineage trees", .x = {study.timeline.axisTitle()}};
  const std::string unit = ColumnUnit::duration(study.timeline.timed).text(study.timeline.unit);
  figure.numbers.columns = {"name", "label", "parent", "start, " + unit, "end, " + unit};
  figure.y.reversed = true;
  const std::vector<Panel::Entry> entries = groupsToShow(study.design);
  double top = 0;
  for (const auto [group, colour] : entries)
    for (std::size_t drawn = 0; const Replicate& replicate : group->replicates) {
      const int site =
          std::ranges::max(replicate.sites, {}, [&](int each) { return study.digests[each].family.size(); });
      if (study.digests[site].family.empty() || drawn++ >= 12 / entries.size()) continue;
      const double end = addFamily(study, site, colour, top, figure);
      figure.y.ticks[(top + end - 1) / 2] =
          group->title() == replicate.name ? replicate.name : group->title() + ", " + replicate.name;
      top = end + 1;
    }
  figure.y.range = {-1, top - 1};
  figure.caption = fmt::format("The largest family of each replicate; {}.",
                               countText({static_cast<int>(figure.y.ticks.size())}, study.design));
  if (!figure.series.empty()) report.figures.push_back(std::move(figure));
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
  addLineageFigure(study, report);

  for (const Column& column : study.digested.columns) {
    const Quantity shown = column.shownIn(study.timeline.unit);
    const Figure blank{.name = column.name + "-division",
                       .title = shown.title + " around division",
                       .x = {"time from division, " + unit},
                       .y = {shown.title}};
    const auto courseOfSite = [&](const SiteDigest& digest) {
      Course course = digest.aroundDivision.contains(column.name) ? digest.aroundDivision.at(column.name) : Course();
      for (double& value : course.values) value *= shown.factor;
      return course;
    };
    addCurves(study, blank, perTime, courseOfSite, report);
  }
}

}  // namespace cellreel
