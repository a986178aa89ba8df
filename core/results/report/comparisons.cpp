#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/results/experiment/condition_tables.hpp"
#include "core/results/report/report.hpp"

namespace cellreel {
namespace {

/// Each group's p after Holm's correction, over all groups of one measure.
using Chances = std::map<const Design::Group*, double>;

std::string objectionToTest(const Estimate& own, const Estimate& control, const Difference& difference) {
  if (own.n < 2) return "too few replicates for an interval or a test";
  if (control.n < 2) return "too few replicates of the control for a test";
  return std::isnan(difference.p) ? "no test, since the replicates do not vary" : "";
}

Chances addStatistics(const Design& design, const Measure& measure, Report& report) {
  const std::vector<double> means = measure.means();
  const Design::Group* control = design.control ? &design.groups[*design.control] : nullptr;
  const Estimate ofControl(control != nullptr ? control->valuesOf(means) : std::vector<double>());
  std::vector<double> plain;
  plain.reserve(design.groups.size());
  for (const Design::Group& group : design.groups)
    plain.push_back(&group == control ? NAN : Difference(Estimate(group.valuesOf(means)), ofControl).p);
  const std::vector<double> corrected = holmCorrected(plain);

  Chances chances;
  for (std::size_t index = 0; index < design.groups.size(); ++index) {
    const Design::Group& group = design.groups[index];
    const Estimate own(group.valuesOf(means));
    const bool compared = control != nullptr && &group != control;
    const Difference difference(own, compared ? ofControl : Estimate({}));
    Words row = withEstimate(groupFields(design, group) + Words{measure.name, measure.title, measure.when}, own);
    for (const double value : {difference.value, difference.low, difference.high, difference.t, difference.degrees,
                               difference.p, corrected[index]})
      row.push_back(numberText(value));
    Words notes{compared || own.n < 2 ? objectionToTest(own, ofControl, difference) : ""};
    // Wells that do not grow have no doubling time, so the mean of the others may mislead.
    if (const auto lacking = std::ssize(group.replicates) - own.n; lacking > 0)
      notes = {fmt::format("{} without a value", lacking), own.n > 0 ? notes.front() : ""};
    std::erase(notes, "");
    row.push_back(joined(notes, "; "));
    report.statistics.rows.push_back(row);
    chances[&group] = corrected[index];
  }

  if (control == nullptr || !design.positive) return chances;
  const double z = zPrime(ofControl, Estimate(design.groups[*design.positive].valuesOf(means)));
  report.statistics.rows[report.statistics.rows.size() - design.groups.size() + *design.positive].push_back(
      numberText(z));
  report.findings.push_back(std::isfinite(z)
                                ? fmt::format("Z′ of {}: {:.2f}.", measure.title, z)
                                : fmt::format("No Z′ of {}: it needs {} values of each control, and means that differ.",
                                              measure.title, fewestForZPrime));
  return chances;
}

/// Where a click on a replicate leads.
CellPlace placeOf(const Study& study, const Design::Replicate& replicate) {
  return {replicate.sites.front(), study.frameAt(replicate.sites.front(), study.endTime)};
}

Figure::Series faintCells(const Measure& measure, const Design::Group& group, double x, FigureColour colour) {
  constexpr std::size_t mostDots = 300;
  std::vector<std::pair<double, CellPlace>> cells;
  for (const Design::Replicate& replicate : group.replicates)
    for (const int site : replicate.sites)
      cells.insert(cells.end(), measure.bySite[site].samples.begin(), measure.bySite[site].samples.end());
  Figure::Series dots{Figure::Style::FaintDots, colour};
  for (std::size_t index = 0, count = lesser(mostDots, cells.size()); index < count; ++index) {
    const auto& [value, place] = cells[index * cells.size() / count];
    dots.marks.push_back(
        {{x + 0.7 * (static_cast<double>(mixBits(index + 1) % 1000) / 1000 - 0.5), value}, NAN, NAN, place});
  }
  return dots;
}

Figure replicateFigure(const Study& study, const Panel& panel, const Measure& measure, const Chances& chances) {
  const Design& design = *study.design;
  Figure figure{
      measure.name + "-replicates" + panel.suffix, measure.title + " " + measure.when, {}, {}, {measure.title}};
  figure.x.range = {-0.6, static_cast<double>(panel.entries.size()) - 0.4};
  figure.numbers = {groupColumns(design) + Words{"row", "name", "replicate", "frame", "label", measure.title}};
  const std::vector<double> means = measure.means();
  std::map<std::string, int> shapes;
  std::vector<int> counts;
  bool hasCells = false;
  for (double x = 0; const auto [group, colour] : panel.entries) {
    const Words lead = groupFields(design, *group);
    const std::vector<double> values = group->valuesOf(means);
    const Estimate estimate(values);
    counts.push_back(estimate.n);
    figure.x.ticks[x] = group->title();
    figure.series.push_back(faintCells(measure, *group, x, colour));
    for (const Figure::Mark& cell : figure.series.back().marks) {
      const Site& site = study.layout.sites[cell.place.site];
      figure.numbers.rows.push_back(lead + Words{"cell", site.positionName.empty() ? site.stem() : site.positionName,
                                                 "", std::to_string(cell.place.frame), std::to_string(cell.place.label),
                                                 numberText(cell.at.y)});
      hasCells = true;
    }
    for (std::size_t index = 0; index < values.size(); ++index) {
      const Design::Replicate& replicate = group->replicates[index];
      const double aside = 0.5 * ((static_cast<double>(index) + 0.5) / static_cast<double>(values.size()) - 0.5);
      figure.series.push_back({Figure::Style::Dots,
                               colour,
                               {{{x + aside, values[index]}, NAN, NAN, placeOf(study, replicate)}},
                               {},
                               shapes.try_emplace(replicate.series, shapes.size()).first->second});
      figure.numbers.rows.push_back(
          lead + Words{"replicate", replicate.name, replicate.series, "", "", numberText(values[index])});
    }
    figure.series.push_back({Figure::Style::Mean, 0, {{{x, estimate.mean}, estimate.low, estimate.high}}});
    for (const auto& [name, value] : {std::pair<const char*, double>{"n", estimate.n},
                                      {"mean", estimate.mean},
                                      {"ci_low", estimate.low},
                                      {"ci_high", estimate.high},
                                      {"p_holm", chances.at(group)}})
      figure.numbers.rows.push_back(lead + Words{name, "", "", "", "", numberText(value)});
    if (const double p = chances.at(group); std::isfinite(p))
      figure.labels.emplace_back(Point{x, HUGE_VAL},
                                 p < 0.001 ? "<.001" : replaced(fmt::format("{:.{}f}", p, p < 0.1 ? 3 : 2), "0.", "."));
    ++x;
  }
  figure.caption = fmt::format(
      "Symbols are {}{}; bars are the mean and 95% confidence interval; {}.{}", design.replicateWord,
      hasCells ? ", and faint dots a sample of the cells" : "", countText(counts),
      figure.labels.empty() ? "" : " Above: p against the control, by Welch's test with Holm's correction.");
  return figure;
}

void addPlateFigures(const Study& study, const Measure& measure, Report& report) {
  const Design& design = *study.design;
  std::map<std::string, Figure> plates;
  std::vector<double> all;
  for (const std::vector<double> means = measure.means(); const Design::Group& group : design.groups)
    for (std::size_t index = 0; const double value : group.valuesOf(means)) {
      const Design::Replicate& replicate = group.replicates[index++];
      if (!replicate.well || !std::isfinite(value)) continue;
      Figure& plate = plates[replicate.plate];
      plate.series.push_back(
          {Figure::Style::Tile,
           0,
           {{{1.0 * replicate.well->column, 1.0 * replicate.well->row}, value, value, placeOf(study, replicate)}}});
      plate.numbers.rows.push_back(Words{replicate.name} + groupFields(design, group) + Words{numberText(value)});
      all.push_back(value);
    }
  std::erase_if(plates, [](const auto& plate) { return plate.second.series.size() < 2; });
  for (int number = 0; auto& [name, figure] : plates) {
    const auto [lowest, highest] = std::ranges::minmax(all);
    Point first{HUGE_VAL, HUGE_VAL};
    Point last;
    for (Figure::Series& tile : figure.series) {
      const Figure::Mark& mark = tile.marks.front();
      tile.colour = rampColour(highest > lowest ? (mark.low - lowest) / (highest - lowest) : 0.5);
      first = {lesser(first.x, mark.at.x), lesser(first.y, mark.at.y)};
      last = {greater(last.x, mark.at.x), greater(last.y, mark.at.y)};
    }
    for (int column = static_cast<int>(first.x); column <= last.x; column += last.x - first.x > 12 ? 2 : 1)
      figure.x.ticks[column] = std::to_string(column + 1);
    for (int row = static_cast<int>(first.y); row <= last.y; ++row) figure.y.ticks[row] = Well{row, 0}.rowName();
    figure.x.range = {first.x - 0.5, last.x + 0.5};
    figure.y.range = {first.y - 0.5, last.y + 0.5};
    figure.y.reversed = figure.equalScales = true;
    figure.colourBar = {measure.title, false, {}, std::pair(lowest, highest > lowest ? highest : lowest + 1)};
    figure.name = measure.name + "-plate" + (plates.size() > 1 ? fmt::format("-{}", ++number) : "");
    figure.title = measure.title + " " + measure.when;
    figure.caption =
        fmt::format("Each square is one well{}; n = {} wells.",
                    plates.size() > 1 ? " of " + Path(name).filename().string() : "", figure.series.size());
    figure.numbers.columns = Words{"well"} + groupColumns(design) + Words{measure.title};
    report.figures.push_back(std::move(figure));
  }
}

}  // namespace

void addComparisons(const Study& study, Report& report) {
  const Design& design = *study.design;
  report.statistics.columns =
      withEstimateColumns(groupColumns(design) + Words{"measure", "title", "when"}) +
      Words{"difference", "difference_ci_low", "difference_ci_high", "t", "df", "p", "p_holm", "note", "z_prime"};
  if (!design.control && design.groups.size() > 1)
    report.findings.emplace_back(
        "No condition is known as the control, so none is tested against it. Name one to get differences and "
        "p-values.");
  Words lonely;
  for (const Design::Group& group : design.groups)
    if (group.replicates.size() < 2) lonely.push_back(group.title());
  if (!lonely.empty())
    report.findings.push_back(
        fmt::format("{} only one replicate, which is too few for an interval or a test.",
                    lonely.size() == design.groups.size() ? "Each condition has" : joined(lonely) + ":"));

  const std::vector<Panel> panels = panelsOf(design);
  for (const Measure& measure : study.measures) {
    const Chances chances = addStatistics(design, measure, report);
    const Figure course{measure.name + "-time",
                        measure.title + " over time",
                        {},
                        {study.timed ? "time, " + study.time.name : "frame"},
                        {measure.title}};
    for (const Panel& panel : panels) {
      if (measure.overTime.size() > 1)
        report.figures.push_back(curveFigure(study, panel, course, study.times, measure.overTime));
      report.figures.push_back(replicateFigure(study, panel, measure, chances));
    }
    addPlateFigures(study, measure, report);
  }
}

}  // namespace cellreel
