#include "core/results/experiment/condition_tables.hpp"

namespace cellreel {
namespace {

bool hasDoses(const Design& design) {
  return std::ranges::any_of(design.groups, [](const Design::Group& group) { return !group.doseText.empty(); });
}

}  // namespace

Words groupColumns(const Design& design) {
  if (!hasDoses(design)) return {"condition"};
  return design.doseUnit.empty() ? Words{"condition", "dose"} : Words{"condition", "dose", "dose_unit"};
}

Words groupFields(const Design& design, const Design::Group& group) {
  const bool isAmount = std::isfinite(group.dose);
  Words fields{group.condition, isAmount ? numberText(group.dose) : group.doseText, isAmount ? design.doseUnit : ""};
  fields.resize(groupColumns(design).size());
  return fields;
}

Words withEstimateColumns(Words lead) {
  lead.insert(lead.end(), {"n", "mean", "sd", "ci_low", "ci_high"});
  return lead;
}

Words withEstimate(Words lead, const Estimate& estimate) {
  for (const double value : {1.0 * estimate.n, estimate.mean, estimate.sd, estimate.low, estimate.high})
    lead.push_back(numberText(value));
  return lead;
}

TextTable conditionsTable(const Design& design,
                          const std::vector<std::pair<std::string, std::vector<double>>>& measures) {
  TextTable table{withEstimateColumns(groupColumns(design) + Words{"measure"})};
  for (const Design::Group& group : design.groups)
    for (const Words lead = groupFields(design, group); const auto& [name, bySite] : measures)
      table.rows.push_back(withEstimate(lead + Words{name}, Estimate(group.valuesOf(bySite))));
  return table;
}

TextTable conditionsOverTime(const Design& design, const std::vector<Table>& frames) {
  const bool timed = allTimed(frames);
  Words measures;
  for (const Table& table : frames)
    for (const std::string& column : table.columns)
      if (column != "frame" && column != "time_s" && column != "warning" && !column.starts_with("jump_") &&
          std::ranges::count(measures, column) == 0)
        measures.push_back(column);

  TextTable table{withEstimateColumns(groupColumns(design) + Words{"measure", "frame", "time_s"})};
  for (const std::string& measure : measures) {
    std::vector<Course> courses;
    courses.reserve(frames.size());
    for (const Table& own : frames) courses.push_back(courseOf(own, measure, timed));
    const std::vector<double> times = commonTimesOf(courses);
    const auto values = valuesAt(times, courses);
    for (const Design::Group& group : design.groups) {
      const Words lead = groupFields(design, group);
      for (std::size_t index = 0; index < times.size(); ++index)
        table.rows.push_back(
            withEstimate(lead + Words{measure, std::to_string(index), timed ? numberText(times[index]) : ""},
                         Estimate(group.valuesOf(values[index]))));
    }
  }
  return table;
}

}  // namespace cellreel
