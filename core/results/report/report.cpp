#include "core/results/report/report.hpp"

#include <fmt/format.h>

#include "core/base/statistics.hpp"
#include "core/results/report/condition_tables.hpp"

namespace cellreel {
namespace {

/// After its control, unless that is there.
void addToPanel(const Design& design, Panel& panel, const Design::Group& group, FigureColour colour) {
  constexpr std::array<FigureColour, 3> greys{controlColour, 0x989898, 0x6C6C6C};
  const auto isControl = [&](const Panel::Entry& entry) { return design.isControl(*entry.group); };
  const Design::Group* control = design.controlOf(group);
  if (control != nullptr && std::ranges::count(panel.entries, control, &Panel::Entry::group) == 0)
    panel.entries.push_back({control, greys.at(std::ranges::count_if(panel.entries, isControl) % greys.size())});
  if (control != &group) panel.entries.push_back({&group, colour});
}

}  // namespace

std::vector<Panel> panelsOf(const Design& design) {
  std::vector<Panel> panels;
  std::vector<const Design::Group*> others;
  for (auto first = design.groups.begin(); first != design.groups.end();) {
    const auto end = std::find_if(first, design.groups.end(), [&](const Design::Group& group) {
      return group.seriesTitle() != first->seriesTitle();
    });
    Panel* doses = end - first > 2 ? &panels.emplace_back() : nullptr;
    for (auto group = first; group != end; ++group) {
      // The ramp's yellow end would not show on white.
      const double share =
          0.85 * (1 - static_cast<double>(group - first) / greater<double>(1, static_cast<double>(end - first - 1)));
      const bool isAnothersControl = std::ranges::any_of(design.groups, [&](const Design::Group& other) {
        return &other != &*group && design.controlOf(other) == &*group;
      });
      if (doses != nullptr) addToPanel(design, *doses, *group, rampColour(share));
      if (doses == nullptr && !isAnothersControl) others.push_back(&*group);
    }
    first = end;
  }
  // A lone positive control belongs beside the doses.
  if (!panels.empty() && others.size() == 1) {
    for (Panel& panel : panels) addToPanel(design, panel, *others.front(), safeColours[1]);
    others.clear();
  }
  for (std::size_t index = 0; index < others.size(); ++index)
    addToPanel(design, index % safeColours.size() == 0 ? panels.emplace_back() : panels.back(), *others[index],
               safeColours.at(index % safeColours.size()));
  for (Panel& panel : panels) {
    for (auto& [group, colour] : panel.entries) colour = group->colour.value_or(colour);
    std::ranges::stable_sort(panel.entries, {}, [](const Panel::Entry& entry) { return entry.group->rank; });
  }
  for (std::size_t index = 0; panels.size() > 1 && index < panels.size(); ++index)
    panels[index].suffix = fmt::format("-{}", index + 1);
  return panels;
}

std::vector<Panel::Entry> groupsToShow(const Design& design) {
  constexpr std::size_t mostGroups = 12;
  std::vector<Panel::Entry> entries;
  for (const Panel& panel : panelsOf(design))
    for (const Panel::Entry& entry : panel.entries)
      if (entries.size() < mostGroups && std::ranges::count(entries, entry.group, &Panel::Entry::group) == 0)
        entries.push_back(entry);
  return entries;
}

std::string countText(const std::vector<int>& counts) {
  const auto [fewest, most] = counts.empty() ? std::ranges::min_max_result{0, 0} : std::ranges::minmax(counts);
  return fewest == most ? fmt::format("n = {}", most) : fmt::format("n = {} to {}", fewest, most);
}

std::string countText(const std::vector<int>& counts, const Design& design) {
  const bool one = !counts.empty() && std::ranges::all_of(counts, [](int count) { return count == 1; });
  return countText(counts) + " " + design.replicateWord.substr(0, design.replicateWord.size() - (one ? 1 : 0));
}

Figure curveFigure(const Study& study, const Panel& panel, Figure figure, const std::vector<double>& xs, double xFactor,
                   const std::vector<std::vector<double>>& values) {
  const Design& design = study.design;
  figure.name += panel.suffix;
  figure.numbers = {groupColumns(design) + Words{figure.x.title, "measure"} + estimateColumns()};
  std::vector<int> counts;
  for (const auto [group, colour] : panel.entries) {
    Figure::Series curve{
        .style = Figure::Style::Line, .colour = colour, .name = design.groups.size() > 1 ? group->title() : ""};
    const int site = group->replicates.front().sites.front();
    for (std::size_t index = 0; index < xs.size(); ++index) {
      const Estimate estimate(group->valuesOf(values[index]));
      const double x = xFactor * xs[index];
      const int frame = &xs == &study.timeline.times ? study.frameAt(site, xs[index]) : 0;
      curve.marks.push_back({{x, estimate.mean}, estimate.low, estimate.high, {site, frame}});
      figure.numbers.rows.push_back(groupFields(design, *group) + Words{numberText(x), figure.y.title} +
                                    estimateFields(estimate));
      if (estimate.n > 0) counts.push_back(estimate.n);
    }
    figure.series.push_back(curve);
  }
  const bool hasBands = std::ranges::any_of(counts, [](int count) { return count > 1; });
  figure.caption =
      study.results.frames.size() == 1
          ? "One movie."
          : fmt::format("{}; {}.", hasBands ? "Mean and 95% confidence interval" : "Too few replicates for an interval",
                        countText(counts, design));
  if (!figure.stimuli.empty()) figure.caption += " Dashed lines are stimuli.";
  return figure;
}

void addCurves(const Study& study, const Figure& blank, double perTime,
               const std::function<Course(const SiteDigest&)>& courseOfSite, Report& report) {
  std::vector<Course> courses(study.digests.size());
  std::ranges::transform(study.digests, courses.begin(), courseOfSite);
  std::vector<double> xs = commonTimesOf(courses);
  if (blank.x.logarithmic) std::erase(xs, 0);
  const auto values = valuesAt(xs, courses);
  if (std::ranges::count_if(values, [](const auto& bySite) { return std::isfinite(meanOfFinite(bySite)); }) < 2) return;
  for (const Panel& panel : panelsOf(study.design))
    report.figures.push_back(curveFigure(study, panel, blank, xs, perTime, values));
}

}  // namespace cellreel
