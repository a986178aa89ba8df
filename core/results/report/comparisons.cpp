#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/results/report/condition_tables.hpp"
#include "core/results/report/report.hpp"
#include "core/results/report/spreads.hpp"

namespace cellreel {
namespace {

std::string captionOfReplicates(const Study& study, const std::vector<int>& counts, bool hasCells,
                                const Chances& chances, bool showsChances) {
  const bool corrected =
      std::ranges::count_if(chances, [](const auto& entry) { return std::isfinite(entry.second); }) > 1;
  const std::string spread = std::array{"faint dots", "boxes the quartiles of", "violins the density of"}.at(
      static_cast<std::size_t>(study.choices.cellsAs));
  const std::string ofReplicates = study.choices.cellsAs == CellsAs::Dots ? "" : ", and " + spread + " these";
  return fmt::format("Symbols are {}{}; bars are the mean{}; {}.{}", study.design.replicateWord,
                     hasCells ? ", and " + spread + " a sample of the cells" : ofReplicates,
                     std::ranges::max(counts) > 1 ? " and 95% confidence interval" : "", countText(counts),
                     showsChances ? fmt::format(" Above: p against the control, by {}{}.",
                                                study.choices.paired ? "a paired t-test" : "Welch's test",
                                                corrected ? " with Holm's correction" : "")
                                  : "");
}

Figure::Series faintCells(const Measure& measure, const Design::Group& group, double x, FigureColour colour) {
  constexpr std::size_t mostDots = 300;
  std::vector<std::pair<double, CellPlace>> cells;
  for (const Replicate& replicate : group.replicates)
    for (const int site : replicate.sites)
      cells.insert(cells.end(), measure.bySite[site].samples.begin(), measure.bySite[site].samples.end());
  Figure::Series dots{Figure::Style::FaintDots, colour};
  for (std::size_t number = 1; const auto& [value, place] : thinned(cells, mostDots)) {
    const double aside = 0.7 * (static_cast<double>(mixBits(number++) % 1000) / 1000 - 0.5);
    dots.marks.push_back({.at = {x + aside, value}, .place = place});
  }
  return dots;
}

/// That of the cells, or without any that of the replicates.
std::vector<Figure::Series> spreadAs(CellsAs style, const Figure::Series& cells, std::vector<double> values, double x) {
  if (style == CellsAs::Dots) return {cells};
  if (!cells.marks.empty()) values.clear();
  for (const Figure::Mark& cell : cells.marks) values.push_back(cell.at.y);
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  return style == CellsAs::Boxes ? boxOf(values, x, cells.colour) : violinOf(values, x, cells.colour);
}

Figure replicateFigure(const Study& study, const Panel& panel, const Measure& measure, const Chances& chances) {
  const Design& design = study.design;
  Figure figure{.name = measure.column.name + "-replicates" + panel.suffix,
                .title = measure.titleWithTime(),
                .y = {measure.title()}};
  figure.x.range = {-0.6, static_cast<double>(panel.entries.size()) - 0.4};
  figure.numbers = {groupColumns(design) + Words{"row", "name", "replicate", "frame", "label", measure.title()}};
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
    const Figure::Series cells = faintCells(measure, *group, x, colour);
    std::ranges::move(spreadAs(study.choices.cellsAs, cells, values, x), std::back_inserter(figure.series));
    for (const Figure::Mark& cell : cells.marks) {
      figure.numbers.rows.push_back(lead + Words{"cell", study.site(cell.place.site).shortName(), "",
                                                 std::to_string(cell.place.frame), std::to_string(cell.place.label),
                                                 numberText(cell.at.y)});
      hasCells = true;
    }
    for (std::size_t index = 0; index < values.size(); ++index) {
      const Replicate& replicate = group->replicates[index];
      const double aside = 0.5 * ((static_cast<double>(index) + 0.5) / static_cast<double>(values.size()) - 0.5);
      const Figure::Mark mark{.at = {x + aside, values[index]}, .place = study.placeOf(replicate.sites)};
      const int shape = shapes.try_emplace(replicate.series, shapes.size()).first->second;
      figure.series.push_back({.style = Figure::Style::Dots, .colour = colour, .marks = {mark}, .shape = shape});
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
  figure.caption = captionOfReplicates(study, counts, hasCells, chances, !figure.labels.empty());
  return figure;
}

void addPlateFigures(const Study& study, const Measure& measure, Report& report) {
  const Design& design = study.design;
  std::map<std::string, Figure> plates;
  std::vector<double> all;
  for (const std::vector<double> means = measure.means(); const Design::Group& group : design.groups)
    for (const Replicate& replicate : group.replicates)
      for (const Sample& sample : replicate.samples) {
        const double value = meanOf(sample, means);
        if (!sample.well || !std::isfinite(value)) continue;
        Figure& plate = plates[sample.plate];
        const Point at{1.0 * sample.well->column, 1.0 * sample.well->row};
        plate.series.push_back({Figure::Style::Tile, 0, {{at, value, value, study.placeOf(sample.sites)}}});
        plate.numbers.rows.push_back(Words{sample.name} + groupFields(design, group) + Words{numberText(value)});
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
    figure.colourBar = {.title = measure.title(), .range = std::pair(lowest, highest > lowest ? highest : lowest + 1)};
    figure.name = measure.column.name + "-plate" + (plates.size() > 1 ? fmt::format("-{}", ++number) : "");
    figure.title = measure.titleWithTime();
    figure.caption =
        fmt::format("Each square is one well{}; n = {} wells.",
                    plates.size() > 1 ? " of " + Path(name).filename().string() : "", figure.series.size());
    figure.numbers.columns = Words{"well"} + groupColumns(design) + Words{measure.title()};
    report.figures.push_back(std::move(figure));
  }
}

}  // namespace

void addComparisons(const Study& study, Report& report) {
  const Design& design = study.design;
  report.shownStatistics.columns = report.statistics.columns =
      groupColumns(design) + Words{"measure", "title", "when"} + estimateColumns() +
      Words{"difference", "difference_ci_low", "difference_ci_high", "t", "df", "p", "p_holm"} +
      Words{"note", "z_prime", "unit", "control"};
  if (!design.splitText().empty()) report.findings.push_back(design.splitText());
  if (!design.hasControl() && design.groups.size() > 1)
    report.findings.emplace_back(
        "No condition is known as the control, so none is tested against it. Name one to get differences and "
        "p-values.");
  Words lonely;
  for (const Design::Group& group : design.groups)
    if (group.replicates.size() < 2) lonely.push_back(group.title());
  if (!lonely.empty() && study.results.frames.size() > 1)
    report.findings.push_back(
        fmt::format("{} only one replicate, which is too few for an interval or a test.",
                    lonely.size() == design.groups.size() ? "Each condition has" : joined(lonely) + ":"));

  const std::vector<Panel> panels = panelsOf(design);
  const Timeline& timeline = study.timeline;
  for (const Measure& stored : study.measures) {
    const Chances chances = addStatistics(study, stored, report);
    const Measure measure = study.shown(stored);
    Figure course{.name = measure.column.name + "-time",
                  .title = measure.title() + " over time",
                  .x = {timeline.axisTitle()},
                  .y = {measure.title()}};
    for (const double time : study.results.columns.stimuli) course.stimuli.push_back(time / timeline.unit.seconds);
    for (const Panel& panel : panels) {
      if (measure.overTime.size() > 1)
        report.figures.push_back(
            curveFigure(study, panel, course, timeline.times, 1 / timeline.unit.seconds, measure.overTime));
      // One movie's single number is in the statistics, and makes no figure.
      if (measure.bySite.size() > 1 || measure.bySite.front().samples.size() > 1)
        report.figures.push_back(replicateFigure(study, panel, measure, chances));
    }
    addPlateFigures(study, measure, report);
  }
}

}  // namespace cellreel
