#include "core/results/experiment/design.hpp"

#include <fmt/format.h>
#include <unicode/normalizer2.h>
#include <map>
#include <regex>

#include "core/base/error.hpp"
#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/methods/inspection/movie_check.hpp"

namespace cellreel {
namespace {

struct Dose {
  double amount = NAN;
  std::string unit;
};

Dose doseIn(const std::string& text, const std::string& unitOfTheColumn) {
  static const std::regex form(R"((\d*\.?\d+(?:[eE][-+]?\d+)?) ?(.*))");
  std::smatch parts;
  if (!std::regex_match(text, parts, form)) return {};
  return {parseNumber(parts.str(1)).value_or(NAN), parts.length(2) > 0 ? parts.str(2) : unitOfTheColumn};
}

/// The factor of a unit's prefix, and the rest of it.
std::pair<double, std::string> prefixOf(const std::string& unit) {
  for (const auto& [prefix, factor] :
       {std::pair<std::string, double>{"p", 1e-12}, {"n", 1e-9}, {"u", 1e-6}, {"µ", 1e-6}, {"μ", 1e-6}, {"m", 1e-3}})
    if (unit.size() > prefix.size() && unit.starts_with(prefix)) return {factor, lowerCase(unit.substr(prefix.size()))};
  return {1, lowerCase(unit)};
}

/// One for each site, all in the first unit that any names.
std::vector<double> dosesOf(const Layout& layout, std::size_t column, Design& design) {
  const Words heading = split(layout.columns[column], " _,()[]");
  const std::string unitOfTheColumn = heading.size() > 1 ? heading.back() : "";
  std::vector<double> doses;
  std::set<std::string> unusable;
  for (const Words& values : layout.values) {
    const auto [amount, unit] = doseIn(values[column], unitOfTheColumn);
    if (design.doseUnit.empty() && amount > 0) design.doseUnit = unit;
    const auto [factor, base] = prefixOf(unit);
    const auto [commonFactor, commonBase] = prefixOf(design.doseUnit);
    // Twelve digits make 0.1 µM and 100 nM the same.
    doses.push_back(amount == 0 || base == commonBase
                        ? parseNumber(numberText(amount * factor / commonFactor)).value_or(NAN)
                        : NAN);
    if (std::isnan(doses.back()) && !values[column].empty()) unusable.insert(values[column]);
  }
  if (!unusable.empty())
    design.notices.push_back(
        fmt::format("These doses are no amounts in the unit of the others, and enter no curve: {}.",
                    joined({unusable.begin(), unusable.end()})));
  return doses;
}

std::optional<int> groupLike(const std::vector<Design::Group>& groups, const char* pattern) {
  const std::regex names(pattern, std::regex::icase);
  std::vector<int> found;
  for (int index = 0; index < std::ssize(groups); ++index)
    if (std::regex_match(groups[index].condition, names)) found.push_back(index);
  return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

/// One that is typed in two ways would silently halve its `n`.
void noteLookAlikes(Design& design) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2& folding = *icu::Normalizer2::getNFKCCasefoldInstance(status);
  std::map<Words, std::set<std::string>> spellings;
  for (const Design::Group& group : design.groups) {
    std::string folded;
    folding.normalize(icu::UnicodeString::fromUTF8(group.condition), status).toUTF8String(folded);
    spellings[split(folded, " ._")].insert("'" + group.condition + "'");
  }
  for (const auto& [words, names] : spellings)
    if (names.size() > 1)
      design.notices.push_back(fmt::format("The conditions {} look alike, but are typed differently and so kept apart.",
                                           joined({names.begin(), names.end()}, " and ")));
}

/// Without its sites.
Design::Replicate replicateOf(const Site& site, const std::string& namedWell, bool positionsAreWells) {
  if (namedWell.empty() && !positionsAreWells) return {site.stem(), {}, site.movie, {}};
  const std::optional<Well> well = wellIn(namedWell.empty() ? site.positionName : namedWell);
  // The fields of a well may lie in several files, whose names differ only from the well on.
  std::size_t start = 0;
  const bool inTheName = !positionsAreWells && wellIn(site.stem(), &start) == well;
  return {well->name(),
          well,
          inTheName ? (Path(site.movie).parent_path() / site.stem().substr(0, start)).string() : site.movie,
          {}};
}

}  // namespace

std::vector<double> Design::Group::valuesOf(const std::vector<double>& bySite) const {
  std::vector<double> means;
  for (const Replicate& replicate : replicates) {
    std::vector<double> own;
    own.reserve(replicate.sites.size());
    for (const int site : replicate.sites) own.push_back(bySite[site]);
    means.push_back(meanOfFinite(own));
  }
  return means;
}

Design::Design(const Layout& layout) {
  const auto valueOf = [&](int site, const char* column) {
    const auto found = std::ranges::find(layout.columns, column);
    return found == layout.columns.end() ? std::string() : layout.values[site][found - layout.columns.begin()];
  };
  const auto doseColumn = doseColumnIn(layout.columns);
  const std::vector<double> doses =
      doseColumn ? dosesOf(layout, *doseColumn, *this) : std::vector<double>(layout.sites.size(), NAN);
  std::map<std::string, Words> positionNames;
  for (const Site& site : layout.sites) positionNames[site.movie].push_back(site.positionName);
  std::map<std::string, bool> holdsWells;
  for (const auto& [movie, names] : positionNames) holdsWells[movie] = areWells(names);

  std::map<std::string, std::size_t> order;
  for (int index = 0; index < std::ssize(layout.sites); ++index) {
    const Site& site = layout.sites[index];
    Group wanted{layout.columns.empty() ? site.stem() : valueOf(index, "condition"),
                 doseColumn ? layout.values[index][*doseColumn] : "", doses[index]};
    if (wanted.condition.empty()) continue;
    if (std::isfinite(wanted.dose)) wanted.doseText = trimmed(fmt::format("{:.6g} {}", wanted.dose, doseUnit));
    order.try_emplace(wanted.condition, order.size());
    auto group = std::ranges::find_if(groups, [&](const Group& other) {
      return other.condition == wanted.condition && other.doseText == wanted.doseText;
    });
    if (group == groups.end()) group = groups.insert(groups.end(), wanted);

    Replicate own = replicateOf(site, valueOf(index, "well"), holdsWells[site.movie]);
    own.series = valueOf(index, "replicate");
    if (own.well) replicateWord = "wells";
    auto replicate = std::ranges::find_if(group->replicates, [&](const Replicate& other) {
      return std::tie(other.well, other.plate) == std::tie(own.well, own.plate) &&
             (own.well || other.series == own.series);
    });
    if (replicate == group->replicates.end()) replicate = group->replicates.insert(replicate, own);
    replicate->sites.push_back(index);
  }
  std::ranges::stable_sort(groups, {}, [&](const Group& group) {
    return std::pair(order[group.condition], std::isnan(group.dose) ? -1 : group.dose);
  });

  noteLookAlikes(*this);
  control = groupLike(groups,
                      R"((neg(ative)?[ _.-]*)?(control|ctrl|ctl)|neg(ative)?|dmso|vehicle|untreated|mock|scrambled?)");
  positive = groupLike(groups, R"(pos(itive)?[ _.-]*(control|ctrl|ctl)?)");
  if (!control && std::ranges::count(groups, 0, &Group::dose) == 1)
    control = static_cast<int>(std::ranges::find(groups, 0, &Group::dose) - groups.begin());
}

int Design::groupNamed(const std::string& name) const {
  Words titles;
  for (const Group& group : groups) titles.push_back(group.title());
  auto found = std::ranges::find(titles, name) - titles.begin();
  if (std::ranges::count(groups, name, &Group::condition) == 1)
    found = std::ranges::find(groups, name, &Group::condition) - groups.begin();
  if (found == std::ssize(titles))
    throw InputError(fmt::format("There is no condition '{}'. The conditions are: {}.", name, joined(titles)));
  return static_cast<int>(found);
}

std::vector<int> Design::counts() const {
  std::vector<int> each;
  each.reserve(groups.size());
  for (const Group& group : groups) each.push_back(static_cast<int>(group.replicates.size()));
  return each;
}

double Course::at(double time) const {
  if (times.size() < 2) return !times.empty() && time == times.front() ? values.front() : NAN;
  // Wells are imaged one after another, so their stamps differ a little.
  constexpr double tolerance = 0.1;
  const auto later = std::lower_bound(times.begin() + 1, times.end() - 1, time) - times.begin();
  const double share = (time - times[later - 1]) / (times[later] - times[later - 1]);
  if (share < -tolerance || share > 1 + tolerance) return NAN;
  if (share >= 1 - tolerance) return values[later];
  return share <= tolerance ? values[later - 1] : std::lerp(values[later - 1], values[later], share);
}

std::vector<double> commonTimesOf(const std::vector<Course>& courses) {
  if (courses.empty()) return {};
  return std::ranges::max_element(courses, {},
                                  [](const Course& course) { return course.times.empty() ? -1 : course.times.back(); })
      ->times;
}

std::vector<std::vector<double>> valuesAt(const std::vector<double>& times, const std::vector<Course>& courses) {
  std::vector<std::vector<double>> values(times.size());
  for (std::size_t index = 0; index < times.size(); ++index)
    for (const Course& course : courses) values[index].push_back(course.at(times[index]));
  return values;
}

Course courseOf(const Table& frames, const std::string& column, bool timed) {
  if (!frames.has(column)) return {};
  Course course{frames.column(timed ? "time_s" : "frame"), frames.column(column)};
  constexpr u32 spoilt =
      static_cast<u32>(Fault::Blank) | static_cast<u32>(Fault::Blurred) | static_cast<u32>(Fault::Flash);
  for (std::size_t row = 0; frames.has("warning") && row < frames.rowCount(); ++row)
    if (const double warning = frames.at(row, frames.indexOf("warning"));
        warning > 0 && (static_cast<u32>(warning) & spoilt) != 0)
      course.values[row] = NAN;
  return course;
}

bool allTimed(const std::vector<Table>& frames) {
  return std::ranges::all_of(frames, [](const Table& table) {
    return table.rowCount() == 0 || std::isfinite(table.at(0, table.indexOf("time_s")));
  });
}

}  // namespace cellreel
