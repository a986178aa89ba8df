#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/methods/statistics/dose_response.hpp"
#include "core/results/report/condition_tables.hpp"
#include "core/results/report/report.hpp"

namespace cellreel {
namespace {

/// One condition's groups with doses in one unit, led by the control if that stands for no dose.
using DoseSeries = std::vector<const Design::Group*>;

double doseWithin(const DoseSeries& series, const Design::Group& group) {
  return group.condition == series.back()->condition && group.dose.amount > 0 ? group.dose.amount : 0;
}

/// By the unit of their doses.
std::map<std::string, std::vector<DoseSeries>> doseSeriesOf(const Design& design) {
  std::map<std::string, std::vector<DoseSeries>> byUnit;
  for (const Design::Group& group : design.groups) {
    if (!(group.dose.amount >= 0)) continue;
    std::vector<DoseSeries>& all = byUnit[group.dose.unit];
    if (all.empty() || all.back().back()->seriesTitle() != group.seriesTitle()) all.emplace_back();
    all.back().push_back(&group);
  }
  for (auto& [unit, all] : byUnit) {
    std::erase_if(all, [](const DoseSeries& series) { return series.size() < 2; });
    for (DoseSeries& series : all) {
      const Design::Group* control = design.controlOf(*series.back());
      if (control == nullptr || series.front()->dose.amount == 0 || control->condition == series.back()->condition)
        continue;
      const bool isOneDose = std::ranges::all_of(design.groups, [&](const Design::Group& other) {
        return other.condition != control->condition || other.doseText == control->doseText;
      });
      if (isOneDose || !(control->dose.amount > 0)) series.insert(series.begin(), control);
    }
  }
  return byUnit;
}

std::string ec50Text(const DoseFit& fit, const std::string& unit) {
  return fmt::format("{} (95% CI {} to {})", trimmed(roughly(fit.curve->ec50) + " " + unit), roughly(fit.low),
                     roughly(fit.high));
}

/// `fit` is in the unit of the figures.
void noteFit(const Study& study, const Measure& stored, const Design::Group& last, const DoseFit& fit,
             std::size_t count, Report& report) {
  const auto [title, factor, unit] = study.quantityOf(stored.column);
  const DoseCurve curve = fit.curve.value_or(DoseCurve{NAN, NAN, NAN, NAN});
  report.doseResponses.rows.push_back(
      Words{last.condition} + last.levels + Words{stored.column.name, stored.title(), std::to_string(count)} +
      numberFields({curve.ec50, fit.low, fit.high}) + Words{last.dose.unit} +
      numberFields({curve.hill, curve.start / factor, curve.end / factor, fit.rSquared}) +
      Words{fit.refusal, stored.column.unit.text()});
  report.computed.curves |= fit.curve.has_value();
  report.findings.push_back(fit.curve ? fmt::format("EC50 of {} on {}: {}, Hill slope {:.2f}, R² {:.3f}, n = {}.",
                                                    last.seriesTitle(), title, ec50Text(fit, last.dose.unit),
                                                    curve.hill, fit.rSquared, count)
                                      : fmt::format("No EC50 of {} on {}. {}", last.seriesTitle(), title, fit.refusal));
}

/// Ticks at the powers of ten. Returns the place that stands for no dose.
double setDoseAxis(Figure::Axis& axis, std::span<const DoseSeries> all) {
  std::set<double> doses;
  for (const DoseSeries& series : all)
    for (const Design::Group* group : series)
      if (doseWithin(series, *group) > 0) doses.insert(group->dose.amount);
  const auto first = static_cast<int>(std::floor(std::log10(*doses.begin()) + 1e-9));
  const auto last = static_cast<int>(std::ceil(std::log10(*doses.rbegin()) - 1e-9));
  for (int power = first; power <= last; power += 1 + (last - first) / 7)
    axis.ticks[std::pow(10, power)] = fmt::format("{:g}", std::pow(10, power));
  const double none = std::pow(10, first - 1);
  axis.ticks[none] = "0";
  axis.range = {none / 2, 2 * *doses.rbegin()};
  return none;
}

Figure doseFigure(const Study& study, const Measure& stored, std::span<const DoseSeries> all, Report& report) {
  const Measure measure = study.shown(stored);
  const std::string& unit = all.front().back()->dose.unit;
  Figure figure{.name = measure.column.name + "-dose",
                .title = measure.titleWithTime(),
                .x = {.title = unit.empty() ? "dose" : "dose, " + unit, .logarithmic = true},
                .y = {measure.title()}};
  figure.numbers.columns = {"condition", "name", figure.x.title, measure.title(), "fitted"};
  const double none = setDoseAxis(figure.x, all);
  const std::vector<double> means = measure.means();
  std::vector<int> counts;
  Words results;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const std::string condition = all[index].back()->seriesTitle();
    Figure::Series dots{
        Figure::Style::Dots, safeColours.at(index), {}, all.size() > 1 ? condition : "", static_cast<int>(index)};
    std::vector<Point> points;
    Words names;
    for (const Design::Group* group : all[index]) {
      const std::vector<double> values = group->valuesOf(means);
      counts.push_back(Estimate(values).n);
      for (std::size_t each = 0; each < values.size(); ++each) {
        if (!std::isfinite(values[each])) continue;
        const Replicate& replicate = group->replicates[each];
        points.push_back({doseWithin(all[index], *group), values[each]});
        names.push_back(replicate.name);
        dots.marks.push_back(
            {.at = {greater(none, points.back().x), values[each]}, .place = study.placeOf(replicate.sites)});
      }
    }
    const DoseFit fit = fitDoseResponse(points);
    noteFit(study, stored, *all[index].back(), fit, points.size(), report);
    for (std::size_t each = 0; each < points.size(); ++each)
      figure.numbers.rows.push_back({condition, names[each], numberText(points[each].x), numberText(points[each].y),
                                     fit.curve ? numberText(fit.curve->at(points[each].x)) : ""});
    Figure::Series line{Figure::Style::Line, dots.colour};
    // It starts well clear of the place for no dose, which is not on the scale.
    const double start = 5 * none;
    for (int step = 0; fit.curve && step <= 100; ++step) {
      const double dose = start * std::pow(all[index].back()->dose.amount / start, step / 100.0);
      line.marks.push_back({{dose, fit.curve->at(dose)}});
    }
    figure.series.insert(figure.series.end(), {line, dots});
    results.push_back(fit.curve ? fmt::format("{}: EC50 {}.", condition, ec50Text(fit, unit))
                                : fmt::format("{}: no EC50. {}", condition, fit.refusal));
  }
  figure.caption = fmt::format("{} Symbols are {}; {} for each dose.", joined(results, " "), study.design.replicateWord,
                               countText(counts));
  return figure;
}

}  // namespace

void addDoseResponses(const Study& study, Report& report) {
  report.doseResponses.columns = Words{"condition"} + factorColumns(study.design) + Words{"measure", "title", "n"} +
                                 Words{"ec50", "ec50_ci_low", "ec50_ci_high", "dose_unit"} +
                                 Words{"hill_slope", "response_at_zero", "response_at_most", "r2", "note", "unit"};
  constexpr std::size_t mostCurves = 4;
  const auto byUnit = doseSeriesOf(study.design);
  std::vector<std::span<const DoseSeries>> panels;
  for (const auto& [unit, all] : byUnit)
    for (std::size_t first = 0; first < all.size(); first += mostCurves)
      panels.push_back(std::span(all).subspan(first, lesser(mostCurves, all.size() - first)));
  for (const Measure& measure : study.measures)
    for (int number = 0; const std::span<const DoseSeries> panel : panels) {
      Figure figure = doseFigure(study, measure, panel, report);
      if (panels.size() > 1) figure.name += fmt::format("-{}", ++number);
      const auto beside = std::find_if(report.figures.rbegin(), report.figures.rend(), [&](const Figure& other) {
        return other.name.starts_with(measure.column.name + "-");
      });
      report.figures.insert(beside.base(), std::move(figure));
    }
}

}  // namespace cellreel
