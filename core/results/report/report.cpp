#include "core/results/report/report.hpp"

#include <fmt/format.h>

#include "core/results/experiment/condition_tables.hpp"

namespace cellreel {

std::vector<Panel> panelsOf(const Design& design) {
  const Design::Group* control = design.control ? &design.groups[*design.control] : nullptr;
  std::vector<Panel> panels;
  const auto startPanel = [&]() -> Panel& {
    Panel& panel = panels.emplace_back();
    if (control != nullptr) panel.entries.push_back({control, controlColour});
    return panel;
  };
  std::vector<const Design::Group*> others;
  for (auto first = design.groups.begin(); first != design.groups.end();) {
    const auto end = std::find_if(first, design.groups.end(),
                                  [&](const Design::Group& group) { return group.condition != first->condition; });
    Panel* doses = end - first > 2 ? &startPanel() : nullptr;
    for (auto group = first; group != end; ++group) {
      // The ramp's yellow end would not show on white.
      const double share =
          0.85 * (1 - static_cast<double>(group - first) / greater<double>(1, static_cast<double>(end - first - 1)));
      if (&*group != control && doses != nullptr) doses->entries.push_back({&*group, rampColour(share)});
      if (&*group != control && doses == nullptr) others.push_back(&*group);
    }
    first = end;
  }
  // A lone positive control belongs beside the doses.
  if (!panels.empty() && others.size() == 1) {
    for (Panel& panel : panels) panel.entries.push_back({others.front(), safeColours[1]});
    others.clear();
  }
  for (std::size_t index = 0; index < others.size(); ++index)
    (index % safeColours.size() == 0 ? startPanel() : panels.back())
        .entries.push_back({others[index], safeColours.at(index % safeColours.size())});
  if (panels.empty()) startPanel();
  for (std::size_t index = 0; panels.size() > 1 && index < panels.size(); ++index)
    panels[index].suffix = fmt::format("-{}", index + 1);
  return panels;
}

std::string countText(const std::vector<int>& counts) {
  const auto [fewest, most] = counts.empty() ? std::ranges::min_max_result{0, 0} : std::ranges::minmax(counts);
  return fewest == most ? fmt::format("n = {}", most) : fmt::format("n = {} to {}", fewest, most);
}

std::string countText(const std::vector<int>& counts, const Design& design) {
  const bool one = !counts.empty() && std::ranges::all_of(counts, [](int count) { return count == 1; });
  return countText(counts) + " " + design.replicateWord.substr(0, design.replicateWord.size() - (one ? 1 : 0));
}

Figure curveFigure(const Study& study, const Panel& panel, Figure figure, const std::vector<double>& xs,
                   const std::vector<std::vector<double>>& values) {
  const Design& design = *study.design;
  figure.name += panel.suffix;
  figure.numbers = {withEstimateColumns(groupColumns(design) + Words{figure.x.title, "measure"})};
  std::vector<int> counts;
  for (const auto [group, colour] : panel.entries) {
    Figure::Series curve{Figure::Style::Line, colour, {}, group->title()};
    const int site = group->replicates.front().sites.front();
    for (std::size_t index = 0; index < xs.size(); ++index) {
      const Estimate estimate(group->valuesOf(values[index]));
      curve.marks.push_back({{xs[index], estimate.mean},
                             estimate.low,
                             estimate.high,
                             {site, &xs == &study.times ? study.frameAt(site, xs[index]) : 0}});
      figure.numbers.rows.push_back(
          withEstimate(groupFields(design, *group) + Words{numberText(xs[index]), figure.y.title}, estimate));
      if (estimate.n > 0) counts.push_back(estimate.n);
    }
    figure.series.push_back(curve);
  }
  const bool hasBands = std::ranges::any_of(counts, [](int count) { return count > 1; });
  figure.caption =
      fmt::format("{}; {}.", hasBands ? "Mean and 95% confidence interval" : "Too few replicates for an interval",
                  countText(counts, design));
  return figure;
}

}  // namespace cellreel
