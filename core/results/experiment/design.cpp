#include "core/results/experiment/design.hpp"

#include <fmt/format.h>
#include <utf8proc.h>
#include <functional>
#include <map>
#include <regex>

#include "core/base/error.hpp"
#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/results/experiment/headings.hpp"

namespace cellreel {
namespace {

std::optional<std::size_t> doseColumnOf(const Layout& layout) {
  if (const auto column = columnAbout(Topic::Dose, layout.columns)) return column;
  for (std::size_t column = 1; column < layout.columns.size(); ++column)
    if (holdsDoses(layout.columns[column], layout.valuesIn(column))) return column;
  return {};
}

/// Each site's group, with only its condition and dose.
std::vector<Design::Group> treatmentsOf(const Layout& layout, std::optional<std::size_t> doseColumn) {
  const auto unitColumn = columnAbout(Topic::DoseUnit, layout.columns);
  const std::string unitOfAll = doseColumn ? unitInHeading(layout.columns[*doseColumn]) : "";
  std::vector<Dose> doses;
  std::vector<Design::Group> treatments;
  for (std::size_t site = 0; const Words& values : layout.values) {
    const Site& own = layout.sites[site++];
    treatments.push_back({values.empty() ? own.stem() : values.front(), doseColumn ? values[*doseColumn] : "", {}});
    doses.push_back(doseIn(treatments.back().doseText,
                           unitColumn && !values[*unitColumn].empty() ? values[*unitColumn] : unitOfAll));
  }
  convertToCommonUnits(doses);

  // None is none in any unit, so it takes that of its condition's other doses, or else that of most.
  std::map<std::string, std::map<std::string, int>> units;
  for (std::size_t site = 0; site < doses.size(); ++site)
    for (const std::string& condition : {treatments[site].condition, std::string()})
      if (doses[site].amount > 0) ++units[condition][doses[site].unit];
  for (std::size_t site = 0; Design::Group & group : treatments) {
    group.dose = doses[site++];
    const auto& counts = units[units.contains(group.condition) ? group.condition : ""];
    if (group.dose.amount == 0)
      group.dose.unit =
          counts.empty() ? ""
                         : std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
    if (std::isfinite(group.dose.amount))
      group.doseText = trimmed(fmt::format("{:.6g} {}", group.dose.amount, group.dose.unit));
  }
  return treatments;
}

/// Under a heading that says nothing, dates and values that never repeat are no factor.
bool looksLikeRemarks(const Layout& layout, const Words& values) {
  static const std::regex date(R"((\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./](\d\d){1,2}|20\d{6})([ T].*)?)");
  std::map<std::string, std::set<Words>> samples;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Site& site = layout.sites[index];
    if (!values[index].empty())
      samples[values[index]].insert({site.place.plate, site.place.well ? site.place.well->name() : site.movie});
  }
  const auto all = [&](const auto& holds) { return std::ranges::all_of(samples, holds); };
  return all([](const auto& entry) { return std::regex_match(entry.first, date); }) ||
         (samples.size() > 2 && all([](const auto& entry) { return entry.second.size() == 1; }));
}

bool splitsGroups(const Layout& layout, std::size_t column, const std::vector<Design::Group>& treatments) {
  const Topic topic = topicOf(layout.columns[column]);
  const Words values = layout.valuesIn(column);
  if (topic != Topic::Factor && topic != Topic::Condition && topic != Topic::Dose &&
      (topic != Topic::Unknown || looksLikeRemarks(layout, values)))
    return false;
  std::map<Words, std::string> seen;
  for (std::size_t site = 0; const Design::Group& group : treatments) {
    const std::string& value = values[site++];
    if (!group.condition.empty() && seen.try_emplace({group.condition, group.doseText}, value).first->second != value)
      return true;
  }
  return false;
}

/// One that is typed in two ways would silently halve its `n`.
void noteLookAlikes(Design& design) {
  std::map<Words, std::set<std::string>> spellings;
  for (const Design::Group& group : design.groups) {
    const std::unique_ptr<u8, decltype(&std::free)> folded(
        utf8proc_NFKC_Casefold(reinterpret_cast<const u8*>(validUtf8(group.seriesTitle()).c_str())), std::free);
    spellings[split(reinterpret_cast<const char*>(folded.get()), " ._")].insert("'" + group.seriesTitle() + "'");
  }
  for (const auto& [words, names] : spellings)
    if (names.size() > 1)
      design.notices.push_back(fmt::format("The conditions {} look alike, but are typed differently and so kept apart.",
                                           joined({names.begin(), names.end()}, " and ")));
}

void noteUnusableDoses(Design& design) {
  std::map<std::string, std::set<std::string>> units;
  for (const Design::Group& group : design.groups)
    if (group.dose.amount > 0) units[group.condition].insert(group.dose.unit);
  std::set<std::string> unusable;
  for (const Design::Group& group : design.groups)
    if (!group.doseText.empty() && !design.isControl(group) &&
        (std::isnan(group.dose.amount) || units[group.condition].size() > 1))
      unusable.insert(group.condition + " " + group.doseText);
  if (!unusable.empty())
    design.notices.push_back(fmt::format("These doses are no amounts in one unit, and share no curve: {}.",
                                         someOf({unusable.begin(), unusable.end()})));
}

/// The groups that pass, unless two of them have the same levels.
std::vector<int> oneOfEachLevel(const std::vector<Design::Group>& groups,
                                const std::function<bool(const Design::Group&)>& passes) {
  std::vector<int> found;
  std::set<Words> levels;
  for (int index = 0; index < std::ssize(groups); ++index) {
    if (!passes(groups[index])) continue;
    if (!levels.insert(groups[index].levels).second) return {};
    found.push_back(index);
  }
  return found;
}

std::vector<int> groupsNamed(const std::vector<Design::Group>& groups, const std::string& name) {
  std::vector<int> found = oneOfEachLevel(groups, [&](const Design::Group& group) { return group.condition == name; });
  if (found.empty())
    found = oneOfEachLevel(groups, [&](const Design::Group& group) {
      return group.title() == name || group.title() == name + group.levelText;
    });
  if (!found.empty()) return found;
  Words titles(groups.size());
  std::ranges::transform(groups, titles.begin(), &Design::Group::title);
  throw InputError(fmt::format("There is no condition '{}'. The conditions are: {}.", name, joined(titles)));
}

/// Each group gets the control with which it shares the most levels, if only one does.
void assignControls(std::vector<Design::Group>& groups, const std::vector<int>& controls) {
  for (Design::Group& group : groups) {
    std::map<int, std::vector<int>, std::greater<>> byLikeness;
    for (const int control : controls) {
      int likeness = 0;
      for (std::size_t factor = 0; const std::string& level : groups[control].levels)
        likeness += level == group.levels[factor++] ? 2 : level.empty() ? 1 : 0;
      byLikeness[likeness].push_back(control);
    }
    if (!byLikeness.empty() && byLikeness.begin()->second.size() == 1)
      group.control = byLikeness.begin()->second.front();
  }
}

void findControls(std::vector<Design::Group>& groups, const std::string& control, const std::string& positive) {
  static const std::regex controlNames(
      R"((neg(ative)?[ _.-]*)?(control|ctrl|ctl)|neg(ative)?|(dmso|vehicle|untreated|mock|scrambled?)([ _-]control)?)",
      std::regex::icase);
  static const std::regex positiveNames(R"(pos(itive)?[ _.-]*(control|ctrl|ctl)?)", std::regex::icase);
  const auto groupsFor = [&](const std::string& given, const std::regex& usual) {
    if (!given.empty()) return groupsNamed(groups, given);
    return oneOfEachLevel(groups, [&](const Design::Group& group) { return std::regex_match(group.condition, usual); });
  };
  std::vector<int> controls = groupsFor(control, controlNames);
  if (controls.empty())
    controls = oneOfEachLevel(groups, [](const Design::Group& group) { return group.dose.amount == 0; });
  assignControls(groups, controls);
  for (const int index : groupsFor(positive, positiveNames)) groups[index].isPositive = true;
}

}  // namespace

std::vector<double> Design::Group::valuesOf(const std::vector<double>& bySite) const {
  std::vector<double> means;
  means.reserve(replicates.size());
  for (const Replicate& replicate : replicates) {
    FiniteMean mean;
    for (const Sample& sample : replicate.samples) mean.add(meanOf(sample, bySite));
    means.push_back(mean.value());
  }
  return means;
}

Design::Design(const Layout& layout, const std::string& control, const std::string& positive) {
  const auto doseColumn = doseColumnOf(layout);
  std::vector<Design::Group> wanted = treatmentsOf(layout, doseColumn);
  for (std::size_t column = 1; column < layout.columns.size(); ++column) {
    const std::string& heading = layout.columns[column];
    if (column == doseColumn || heading == "well" || topicOf(heading) == Topic::DoseUnit) continue;
    const bool splits = splitsGroups(layout, column, wanted);
    (splits ? factors : otherColumns).push_back(heading);
    for (std::size_t site = 0; splits && site < wanted.size(); ++site) {
      const std::string& level = wanted[site].levels.emplace_back(layout.values[site][column]);
      if (!level.empty())
        wanted[site].levelText += parseNumber(level) ? fmt::format(", {} {}", heading, level) : ", " + level;
    }
  }

  std::map<Words, std::size_t> levelOrder;
  std::map<std::string, std::size_t> conditionOrder;
  std::map<std::tuple<std::size_t, std::size_t, std::string, double, std::string>, std::vector<int>> sitesByGroup;
  for (int site = 0; site < std::ssize(wanted); ++site)
    if (const Design::Group& group = wanted[site]; !group.condition.empty())
      sitesByGroup[{levelOrder.try_emplace(group.levels, levelOrder.size()).first->second,
                    conditionOrder.try_emplace(group.condition, conditionOrder.size()).first->second, group.dose.unit,
                    std::isnan(group.dose.amount) ? -1 : parseNumber(split(group.doseText, " ").front()).value_or(0),
                    group.doseText}]
          .push_back(site);
  std::vector<std::vector<int>> sites;
  for (const auto& [key, own] : sitesByGroup) groups.push_back(wanted[sites.emplace_back(own).front()]);
  bool pooled = false;
  for (std::size_t index = 0; const std::vector<Replicate>& replicates : replicatesOf(layout, sites)) {
    groups[index++].replicates = replicates;
    for (const Replicate& replicate : replicates) {
      if (replicate.samples.front().well) replicateWord = "wells";
      pooled = pooled || replicate.samples.size() > 1;
    }
  }
  if (pooled) replicateWord = "replicates";

  findControls(groups, control, positive);
  noteLookAlikes(*this);
  noteUnusableDoses(*this);
}

bool Design::hasControl() const {
  return std::ranges::any_of(groups, [](const Design::Group& group) { return group.control.has_value(); });
}

std::vector<int> Design::counts() const {
  std::vector<int> each;
  each.reserve(groups.size());
  for (const Design::Group& group : groups) each.push_back(static_cast<int>(group.replicates.size()));
  return each;
}

std::string Design::splitText() const {
  const auto quoted = [](const Words& headings) { return "'" + joined(headings, "', '") + "'"; };
  Words parts;
  if (!factors.empty()) parts.push_back(fmt::format("The groups are also split by {}.", quoted(factors)));
  if (!otherColumns.empty()) parts.push_back(fmt::format("No group is split by {}.", quoted(otherColumns)));
  return joined(parts, " ");
}

}  // namespace cellreel
