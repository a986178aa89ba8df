#include "core/results/report/report.hpp"

namespace cellreel {
namespace {

/// Draws a family from `top` down, and returns the row after it.
double addFamily(const Study& study, int site, const std::vector<FamilyMember>& family, FigureColour colour, double top,
                 Figure& figure) {
  std::vector<int> leaves(family.size());
  for (auto index = std::ssize(family) - 1; index >= 0; --index) {
    leaves[index] = greater(1, leaves[index]);
    if (family[index].mother >= 0) leaves[family[index].mother] += leaves[index];
  }
  // Each cell has a band of rows, which its daughters share out.
  std::vector<double> free(family.size(), top);
  std::vector<double> rows(family.size());
  for (std::size_t index = 0; index < family.size(); ++index) {
    const auto [label, mother, firstFrame, start, end, dies] = family[index];
    if (mother >= 0) free[index] = std::exchange(free[mother], free[mother] + leaves[index]);
    rows[index] = free[index] + (leaves[index] - 1) / 2.0;
    Figure::Series& line = figure.series.emplace_back(Figure::Series{Figure::Style::ThinLine, colour});
    const auto add = [&, place = CellPlace{site, firstFrame, label}](double time, double row) {
      line.marks.push_back({.at = {time / study.timeline.unit.seconds, row}, .place = place});
    };
    if (mother >= 0) add(family[mother].end, rows[mother]);
    add(mother >= 0 ? family[mother].end : start, rows[index]);
    add(end, rows[index]);
    if (dies) figure.series.push_back({Figure::Style::Dots, colour, {line.marks.back()}});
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
  const bool areChosen = !study.choices.families.empty();
  const bool isOneMovie = study.digests.size() == 1;
  double top = 0;
  for (const auto [group, colour] : entries)
    for (std::size_t drawn = 0; const Replicate& replicate : group->replicates) {
      const auto sizeIn = [&](int site) {
        return study.digests[site].families.empty() ? 0 : study.digests[site].families.front().size();
      };
      for (const int site : areChosen ? replicate.sites : std::vector{std::ranges::max(replicate.sites, {}, sizeIn)})
        for (const std::vector<FamilyMember>& family : study.digests[site].families) {
          const bool isLargest = &family == &study.digests[site].families.front();
          if (!areChosen && !isOneMovie && (!isLargest || drawn++ >= mostFamiliesDrawn / entries.size())) continue;
          const double end = addFamily(study, site, family, colour, top, figure);
          const std::string name =
              group->title() == replicate.name ? replicate.name : group->title() + ", " + replicate.name;
          figure.y.ticks[(top + end - 1) / 2] = isOneMovie  ? fmt::format("cell {}", family.front().label)
                                                : areChosen ? fmt::format("{}: {}", name, family.front().label)
                                                            : name;
          top = end + 1;
        }
    }
  figure.y.range = {-1, top - 1};
  figure.caption = areChosen    ? "The chosen families."
                   : isOneMovie ? "The largest families of one movie."
                                : fmt::format("The largest family of each replicate; {}.",
                                              countText({static_cast<int>(figure.y.ticks.size())}, study.design));
  if (std::ranges::count(figure.series, Figure::Style::Dots, &Figure::Series::style) > 0)
    figure.caption += " A dot is a death.";
  if (!figure.series.empty()) report.figures.push_back(std::move(figure));
}

}  // namespace

void addLineages(const Study& study, Report& report) {
  const std::string unit = ColumnUnit::duration(study.timeline.timed).text(study.timeline.unit);
  const double perTime = 1 / study.timeline.unit.seconds;
  addLineageFigure(study, report);
  const auto inPercent = [](const char* title) { return Figure::Axis{.title = title, .range = std::pair(0.0, 104.0)}; };
  if (study.hasDeaths())
    addCurves(study, {"survival", "Survival", {}, {study.timeline.axisTitle()}, inPercent("cells alive, %")}, perTime,
              &SiteDigest::alive, report);
  addCurves(study,
            {"undivided", "Time to division", {}, {"time from birth, " + unit}, inPercent("cells not yet divided, %")},
            perTime, &SiteDigest::undivided, report);
  for (const Column& column : study.digested.columns) {
    const Quantity shown = study.quantityOf(column);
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
