#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/methods/statistics/dose_response.hpp"
#include "core/results/report/report.hpp"

namespace cellreel {
namespace {

/// One condition's groups, led by the control if that has no dose.
using DoseSeries = std::vector<const Design::Group*>;

std::vector<DoseSeries> doseSeriesOf(const Design& design) {
  std::vector<DoseSeries> all;
  for (const Design::Group& group : design.groups) {
    if (!(group.dose >= 0)) continue;
    if (all.empty() || all.back().back()->condition != group.condition) all.emplace_back();
    all.back().push_back(&group);
  }
  std::erase_if(all, [](const DoseSeries& series) { return series.size() < 2; });
  const Design::Group* control = design.control ? &design.groups[*design.control] : nullptr;
  for (DoseSeries& series : all)
    if (control != nullptr && !(control->dose > 0) && series.front()->dose > 0) series.insert(series.begin(), control);
  return all;
}

void noteFit(const Design& design, const Measure& measure, const std::string& condition, const DoseFit& fit,
             std::size_t count, Report& report) {
  const DoseCurve curve = fit.curve.value_or(DoseCurve{NAN, NAN, NAN, NAN});
  Words row{condition, measure.name, measure.title, std::to_string(count)};
  for (const double value : {curve.ec50, fit.low, fit.high}) row.push_back(numberText(value));
  row.push_back(design.doseUnit);
  for (const double value : {curve.hill, curve.start, curve.end, fit.rSquared}) row.push_back(numberText(value));
  report.doseResponses.rows.push_back(row + Words{fit.refusal});
  report.findings.push_back(
      fit.curve ? fmt::format("EC50 of {} on {}: {} (95% CI {} to {}), Hill slope {:.2f}, R² {:.3f}, n = {}.",
                              condition, measure.title, trimmed(roughly(curve.ec50) + " " + design.doseUnit),
                              roughly(fit.low), roughly(fit.high), curve.hill, fit.rSquared, count)
                : fmt::format("No EC50 of {} on {}. {}", condition, measure.title, fit.refusal));
}

/// Ticks at the powers of ten. Returns the place that stands for no dose.
double setDoseAxis(Figure::Axis& axis, std::span<const DoseSeries> all) {
  std::set<double> doses;
  for (const DoseSeries& series : all)
    for (const Design::Group* group : series)
      if (group->dose > 0) doses.insert(group->dose);
  const auto first = static_cast<int>(std::floor(std::log10(*doses.begin()) + 1e-9));
  const auto last = static_cast<int>(std::ceil(std::log10(*doses.rbegin()) - 1e-9));
  for (int power = first; power <= last; power += 1 + (last - first) / 7)
    axis.ticks[std::pow(10, power)] = fmt::format("{:g}", std::pow(10, power));
  const double none = std::pow(10, first - 1);
  axis.ticks[none] = "0";
  axis.range = {none / 2, 2 * *doses.rbegin()};
  return none;
}

Figure doseFigure(const Study& study, const Measure& measure, std::span<const DoseSeries> all, Report& report) {
  const Design& design = *study.design;
  Figure figure{measure.name + "-dose",
                measure.title + " " + measure.when,
                {},
                {design.doseUnit.empty() ? "dose" : "dose, " + design.doseUnit, true},
                {measure.title}};
  figure.numbers.columns = {"condition", "name", figure.x.title, measure.title, "fitted"};
  const double none = setDoseAxis(figure.x, all);
  const std::vector<double> means = measure.means();
  std::vector<int> counts;
  Words results;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const std::string& condition = all[index].back()->condition;
    Figure::Series dots{
        Figure::Style::Dots, safeColours.at(index), {}, all.size() > 1 ? condition : "", static_cast<int>(index)};
    std::vector<Point> points;
    Words names;
    for (const Design::Group* group : all[index]) {
      const std::vector<double> values = group->valuesOf(means);
      counts.push_back(Estimate(values).n);
      for (std::size_t each = 0; each < values.size(); ++each) {
        if (!std::isfinite(values[each])) continue;
        const int site = group->replicates[each].sites.front();
        points.push_back({group->dose > 0 ? group->dose : 0, values[each]});
        names.push_back(group->replicates[each].name);
        dots.marks.push_back(
            {{greater(none, points.back().x), values[each]}, NAN, NAN, {site, study.frameAt(site, study.endTime)}});
      }
    }
    const DoseFit fit = fitDoseResponse(points);
    noteFit(design, measure, condition, fit, points.size(), report);
    for (std::size_t each = 0; each < points.size(); ++each)
      figure.numbers.rows.push_back({condition, names[each], numberText(points[each].x), numberText(points[each].y),
                                     fit.curve ? numberText(fit.curve->at(points[each].x)) : ""});
    Figure::Series line{Figure::Style::Line, dots.colour};
    // It starts well clear of the place for no dose, which is not on the scale.
    const double start = 5 * none;
    for (int step = 0; fit.curve && step <= 100; ++step) {
      const double dose = start * std::pow(all[index].back()->dose / start, step / 100.0);
      line.marks.push_back({{dose, fit.curve->at(dose)}});
    }
    figure.series.insert(figure.series.end(), {line, dots});
    results.push_back(fit.curve ? fmt::format("{}: EC50 {} (95% CI {} to {}).", condition,
                                              trimmed(roughly(fit.curve->ec50) + " " + design.doseUnit),
                                              roughly(fit.low), roughly(fit.high))
                                : fmt::format("{}: no EC50. {}", condition, fit.refusal));
  }
  figure.caption = fmt::format("{} Symbols are {}; {} for each dose.", joined(results, " "), design.replicateWord,
                               countText(counts));
  return figure;
}

}  // namespace

void addDoseResponses(const Study& study, Report& report) {
  report.doseResponses.columns = {"condition",        "measure",      "title",     "n",          "ec50",
                                  "ec50_ci_low",      "ec50_ci_high", "dose_unit", "hill_slope", "response_at_zero",
                                  "response_at_most", "r2",           "note"};
  const std::vector<DoseSeries> all = doseSeriesOf(*study.design);
  constexpr std::size_t mostCurves = 4;
  for (const Measure& measure : study.measures)
    for (std::size_t first = 0; first < all.size(); first += mostCurves) {
      Figure figure =
          doseFigure(study, measure, std::span(all).subspan(first, lesser(mostCurves, all.size() - first)), report);
      if (all.size() > mostCurves) figure.name += fmt::format("-{}", first / mostCurves + 1);
      const auto beside = std::find_if(report.figures.rbegin(), report.figures.rend(),
                                       [&](const Figure& other) { return other.name.starts_with(measure.name + "-"); });
      report.figures.insert(beside.base(), std::move(figure));
    }
}

}  // namespace cellreel
