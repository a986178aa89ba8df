#include "core/results/report/finishing.hpp"

#include <fmt/format.h>

namespace cellreel {
namespace {

void editAxis(Figure::Axis& axis, const AxisEdit& edit) {
  axis.title = edit.title.value_or(axis.title);
  // Names and wells have no scale.
  if (axis.ticks.empty()) axis.logarithmic = edit.logarithmic.value_or(axis.logarithmic);
  const auto usable = [&](std::optional<double> limit) {
    return limit && (!axis.logarithmic || *limit > 0) ? limit : std::nullopt;
  };
  if (axis.logarithmic && axis.range && axis.range->first <= 0) axis.range.reset();
  axis.low = usable(edit.low);
  axis.high = usable(edit.high);
  if (axis.low && axis.high && *axis.low >= *axis.high) axis.low = axis.high = std::nullopt;
}

bool liesOn(const Figure::Axis& axis, double value) {
  return value >= axis.low.value_or(-HUGE_VAL) && value <= axis.high.value_or(HUGE_VAL) &&
         (!axis.logarithmic || value > 0);
}

Figure letteredFigure(const ReportOptions& options, Report& report) {
  Figure whole{.name = letteredName,
               .title = {},
               .numbers = {{"panel", "figure"}},
               .panelColumns = options.panelColumns,
               .widthMm = options.panelsWidthMm};
  Words captions;
  for (const std::string& name : options.panels) {
    const auto found = std::ranges::find(report.figures, name, &Figure::name);
    if (found == report.figures.end()) {
      report.warnings.push_back(
          fmt::format("These results have no figure '{}', so the lettered figure lacks it.", name));
      continue;
    }
    const std::string letter(1, static_cast<char>('A' + whole.panels.size()));
    Figure& panel = whole.panels.emplace_back(*found);
    panel.letter = letter;
    captions.push_back(letter + ": " + std::exchange(panel.caption, {}));
    whole.numbers.rows.push_back({letter, name});
  }
  whole.caption = joined(captions, " ");
  return whole;
}

}  // namespace

Figure edited(Figure figure, const FigureEdit& edit) {
  figure.title = edit.title.value_or(figure.title);
  if (!figure.hasFreeAxes()) {
    editAxis(figure.x, {.title = edit.x.title, .low = {}, .high = {}, .logarithmic = {}});
    editAxis(figure.y, {.title = edit.y.title, .low = {}, .high = {}, .logarithmic = {}});
    return figure;
  }
  editAxis(figure.x, edit.x);
  editAxis(figure.y, edit.y);
  bool hidesAny = false;
  for (Figure::Series& series : figure.series)
    for (Figure::Mark& mark : series.marks) {
      if (std::isnan(mark.at.y) || (liesOn(figure.x, mark.at.x) && liesOn(figure.y, mark.at.y))) continue;
      hidesAny = true;
      // A box or a violin is cut off at the axis.
      if (series.style != Figure::Style::Area) mark.at.y = mark.low = mark.high = NAN;
    }
  std::erase_if(figure.stimuli, [&](double x) { return !liesOn(figure.x, x); });
  if (hidesAny) figure.caption += " Some values lie beyond the axes.";
  return figure;
}

void finishFigures(const Study& study, Report& report) {
  const ReportOptions& options = study.choices;
  const Words& leading = study.results.columns.answer.figures;
  // Those of several groups are numbered.
  const auto rankOf = [&](const Figure& figure) {
    const std::size_t end = figure.name.find_last_not_of("0123456789");
    return lesser(rankAmong(leading, figure.name),
                  rankAmong(leading, figure.name.substr(0, figure.name.at(end) == '-' ? end : std::string::npos)));
  };
  std::ranges::stable_sort(report.figures, {}, rankOf);
  report.answeringFigures =
      std::ranges::count_if(report.figures, [&](const Figure& figure) { return rankOf(figure) < leading.size(); });
  for (Figure& figure : report.figures) {
    if (options.edits.contains(figure.name)) figure = edited(figure, options.edits.at(figure.name));
    // Several pictures of cells need the room of two columns.
    figure.widthMm = greater(options.widthMm, figure.images.size() > 1 ? 2 * usualFigureWidthMm : 0);
  }
  Figure lettered = letteredFigure(options, report);
  if (lettered.panels.empty()) return;
  if (options.edits.contains(letteredName)) lettered.title = options.edits.at(letteredName).title.value_or("");
  report.figures.insert(report.figures.begin(), std::move(lettered));
  ++report.answeringFigures;
}

}  // namespace cellreel
