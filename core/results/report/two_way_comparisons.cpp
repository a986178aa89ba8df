#include <fmt/format.h>

#include "core/methods/statistics/two_way.hpp"
#include "core/results/report/condition_tables.hpp"
#include "core/results/report/report.hpp"

namespace cellreel {

void addTwoWayComparisons(const Study& study, Report& report) {
  const Design& design = study.design;
  if (design.factors.size() != 1) return;
  const Words effectNames{"condition", design.factors.front(), "condition × " + design.factors.front()};
  report.twoWay.columns = {"measure", "title", "effect", "sum_of_squares", "df", "residual_df", "f", "p"};
  for (const Measure& measure : study.measures) {
    std::array<std::map<std::string, int>, 2> levels;
    const auto numberOf = [&](std::size_t factor, const std::string& level) {
      return levels.at(factor).try_emplace(level, levels.at(factor).size()).first->second;
    };
    std::vector<Observation> observations;
    for (const Design::Group& group : design.groups)
      for (const double value : group.valuesOf(measure.means()))
        if (std::isfinite(value))
          observations.push_back(
              {{numberOf(0, group.condition + " " + group.doseText), numberOf(1, group.levels.front())}, value});
    Words chances;
    for (std::size_t index = 0; const Effect& effect : twoWayAnova(observations)) {
      const std::string& name = effectNames[index++];
      if (std::isnan(effect.p)) continue;
      report.twoWay.rows.push_back(
          Words{measure.column.name, measure.title(), name} +
          numberFields({effect.squares, 1.0 * effect.degrees, 1.0 * effect.residualDegrees, effect.f, effect.p}));
      chances.push_back(fmt::format("{} p = {:.2g}", name, effect.p));
    }
    if (!chances.empty())
      report.findings.push_back(fmt::format("Two-way ANOVA of {}: {}.", measure.column.title, joined(chances, "; ")));
  }
}

}  // namespace cellreel
