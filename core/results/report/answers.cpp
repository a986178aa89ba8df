#include <fmt/format.h>

#include "core/methods/statistics/comparison.hpp"
#include "core/results/report/report.hpp"

namespace cellreel {

void addAnswers(const Study& study, Report& report) {
  constexpr std::size_t mostGroups = 6;
  const Answer& answer = study.results.columns.answer;
  report.question = answer.question;
  std::multimap<std::size_t, std::string> byRank;
  for (const Measure& stored : study.measures) {
    const std::size_t rank = rankAmong(answer.measures, stored.column.name);
    if (rank == answer.measures.size()) continue;
    const Measure measure = study.shown(stored);
    const std::vector<Panel::Entry> entries = groupsToShow(study.design);
    Words values;
    for (const auto [group, colour] : std::span(entries).first(lesser(mostGroups, entries.size()))) {
      const Estimate estimate(group->valuesOf(measure.means()));
      std::string value =
          estimate.n == 0 ? "none" : std::string(trimmed(roughly(estimate.mean) + " " + measure.column.unit.text()));
      if (estimate.n > 1) value += fmt::format(" (95% CI {} to {})", roughly(estimate.low), roughly(estimate.high));
      values.push_back(study.design.groups.size() == 1 ? value : value + " in " + group->title());
    }
    byRank.emplace(rank,
                   fmt::format("{}: {}{}.", trimmed(measure.column.title + " " + measure.when), joined(values, "; "),
                               study.design.groups.size() > values.size() ? "; and more in the statistics" : ""));
  }
  for (const auto& [rank, sentence] : byRank) report.answers.push_back(sentence);
}

}  // namespace cellreel
