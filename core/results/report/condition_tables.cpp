#include "core/results/report/condition_tables.hpp"

namespace cellreel {
namespace {

Words doseColumns(const Design& design) {
  const auto any = [&](const auto& holds) { return std::ranges::any_of(design.groups, holds); };
  if (any([](const Design::Group& group) { return !group.dose.unit.empty(); })) return {"dose", "dose_unit"};
  return any([](const Design::Group& group) { return !group.doseText.empty(); }) ? Words{"dose"} : Words();
}

}  // namespace

Words factorColumns(const Design& design) {
  static const Words taken{"dose", "measure", "title", "when",    "n",    "mean",  "sd",     "difference",
                           "t",    "df",      "p",     "control", "unit", "frame", "time_s", "ec50"};
  Words headings = design.factors;
  for (std::string& heading : headings)
    if (std::ranges::count(taken, heading) > 0) heading.insert(0, "condition_");
  return headings;
}

Words groupColumns(const Design& design) {
  return Words{"condition"} + doseColumns(design) + factorColumns(design);
}

Words groupFields(const Design& design, const Design::Group& group) {
  Words dose{std::isfinite(group.dose.amount) ? numberText(group.dose.amount) : group.doseText, group.dose.unit};
  dose.resize(doseColumns(design).size());
  return Words{group.condition} + dose + group.levels;
}

Words estimateFields(const Estimate& estimate) {
  return numberFields({1.0 * estimate.n, estimate.mean, estimate.sd, estimate.low, estimate.high});
}

Words numberFields(const std::vector<double>& values) {
  Words fields(values.size());
  std::ranges::transform(values, fields.begin(), numberText);
  return fields;
}

TextTable conditionsTable(const Study& study) {
  TextTable table{groupColumns(study.design) + Words{"measure"} + estimateColumns() + Words{"unit", "when"}};
  for (const Design::Group& group : study.design.groups)
    for (const Words lead = groupFields(study.design, group); const Measure& measure : study.measures)
      table.rows.push_back(lead + Words{measure.column.name} +
                           estimateFields(Estimate(group.valuesOf(measure.means()))) +
                           Words{measure.column.unit.text(), measure.when});
  return table;
}

TextTable conditionsOverTime(const Study& study) {
  const Timeline& timeline = study.timeline;
  TextTable table{groupColumns(study.design) + Words{"measure", "frame", "time_s"} + estimateColumns() + Words{"unit"}};
  for (const Measure& measure : study.measures)
    for (const Design::Group& group : study.design.groups) {
      const Words lead = groupFields(study.design, group) + Words{measure.column.name};
      for (std::size_t index = 0; index < measure.overTime.size(); ++index) {
        const std::string time = numberText(timeline.times[index]);
        const Estimate estimate(group.valuesOf(measure.overTime[index]));
        table.rows.push_back(lead + (timeline.timed ? Words{std::to_string(index), time} : Words{time, ""}) +
                             estimateFields(estimate) + Words{measure.column.unit.text()});
      }
    }
  return table;
}

}  // namespace cellreel
