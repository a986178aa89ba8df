#include "core/results/experiment/conditions.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <regex>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/results/experiment/headings.hpp"

namespace cellreel {
namespace {

/// One names the same movie as another if either ends in the other.
std::string comparablePath(const std::string& movie) {
  const std::string path = lowerCase(withoutEnding(Path(movie).lexically_normal().generic_string()));
  return path.starts_with('/') ? path : "/" + path;
}

/// Letters and numbers apart, so that "Plate 01" and "plate_1" are alike.
std::string plainWordsOf(const std::string& text) {
  static const std::regex word(R"([a-z]+|0*(\d+))");
  const std::string lower = lowerCase(text);
  std::string words = " ";
  for (auto match = std::sregex_iterator(lower.begin(), lower.end(), word); match != std::sregex_iterator(); ++match)
    words += match->str((*match)[1].matched ? 1 : 0) + " ";
  return words;
}

/// The plate that the site's path names last, or nothing.
std::string plateOfSite(const Site& site, const std::set<std::string>& plates) {
  static const std::regex numbered(R"( (?:plate |p )?(\d+|[a-z]) )");
  const std::string path = plainWordsOf(site.place.plate + "/" + site.movie);
  std::tuple<std::size_t, std::size_t, std::string> best;
  for (const std::string& plate : plates) {
    const std::string words = plainWordsOf(plate);
    Words forms{words};
    if (std::smatch parts; std::regex_match(words, parts, numbered))
      forms = {" plate " + parts.str(1) + " ", " pl " + parts.str(1) + " ", " p " + parts.str(1) + " "};
    for (const std::string& form : forms)
      if (const std::size_t start = path.rfind(form); start != std::string::npos && form != " ")
        best = std::max(best, {start + form.size(), form.size(), plate});
  }
  return std::get<std::string>(best);
}

/// Finds the rows that hold for a site.
class RowMatcher {
 public:
  RowMatcher(const Conditions& conditions, const std::vector<Site>& sites)
      : conditions_(conditions), sites_(sites), plateColumn_(columnAbout(Topic::Plate, conditions.columns)) {
    std::set<std::string> plates;
    for (const Conditions::Row& row : conditions.rows) {
      paths_.push_back(comparablePath(row.movie));
      if (!plateOf(row).empty()) plates.insert(plateOf(row));
    }
    for (const Site& site : sites) plates_.push_back(plates.empty() ? "" : plateOfSite(site, plates));
    pathsNamePlates_ = std::ranges::count(plates_, "") < std::ssize(plates_);
  }

  int rowOf(std::size_t index) const {
    const Site& site = sites_[index];
    const std::string listed = comparablePath(site.movie);
    const std::string file = comparablePath(site.place.file.string());
    const bool statesItsWell = site.sureWell() && !site.place.name.empty();
    std::vector<int> fitting;
    for (int number = 0; number < std::ssize(paths_); ++number) {
      const Conditions::Row& row = conditions_.rows[number];
      const std::string& path = paths_[number];
      // Where the movie does not say which well it shows, a row that names the movie does.
      const bool sameWell =
          !row.well || row.well == site.place.well || (!row.movie.empty() && (row.position || !statesItsWell));
      if (!sameWell || (row.position && row.position != site.position)) continue;
      const bool samePlate = !pathsNamePlates_ || plateOf(row).empty() || plateOf(row) == plates_[index];
      if (row.movie.empty() ? samePlate : listed.ends_with(path) || path.ends_with(listed) || file.ends_with(path))
        fitting.push_back(number);
    }
    const auto wellOf = [&](int number) { return conditions_.rows[number].well; };
    if (site.place.well && std::ranges::count(fitting, site.place.well, wellOf) > 0)
      std::erase_if(fitting, [&](int number) { return wellOf(number) && wellOf(number) != site.place.well; });
    for (const int other : fitting) requireAlike(site, conditions_.rows[fitting.front()], conditions_.rows[other]);
    return fitting.empty() ? -1 : fitting.front();
  }

 private:
  std::string plateOf(const Conditions::Row& row) const { return plateColumn_ ? row.values[*plateColumn_] : ""; }

  void requireAlike(const Site& site, const Conditions::Row& first, const Conditions::Row& second) const {
    if (first.values == second.values) return;
    if (first.title() == second.title())
      throw InputError(
          fmt::format("The conditions name {} on the plates '{}' and '{}', and the name of '{}' says neither. Add a "
                      "column 'movie'.",
                      first.title(), plateOf(first), plateOf(second), site.movie));
    throw InputError(
        fmt::format("The conditions have two rows for '{}': {} and {}.", site.movie, first.title(), second.title()));
  }

  const Conditions& conditions_;
  const std::vector<Site>& sites_;
  std::optional<std::size_t> plateColumn_;
  /// By row, and by site.
  Words paths_;
  Words plates_;
  bool pathsNamePlates_ = false;
};

}  // namespace

std::string Conditions::Row::title() const {
  Words parts;
  if (!movie.empty()) parts.push_back("'" + movie + "'");
  if (position) parts.push_back(fmt::format("position {}", *position));
  if (well) parts.push_back("well " + well->name());
  return joined(parts, " ");
}

std::string Conditions::csv() const {
  TextTable table{Words{"movie", "position", "well"} + columns};
  for (const Row& row : rows)
    table.rows.push_back(
        Words{row.movie, row.position ? std::to_string(*row.position) : "", row.well ? row.well->name() : ""} +
        row.values);
  return table.csv();
}

std::vector<int> rowsOfSites(const Conditions& conditions, const std::vector<Site>& sites) {
  const RowMatcher matcher(conditions, sites);
  std::vector<int> found(sites.size());
  for (std::size_t index = 0; index < sites.size(); ++index) found[index] = matcher.rowOf(index);
  return found;
}

std::vector<Conditions::Row> blankRowsFor(const std::vector<Site>& sites) {
  std::map<std::string, int> counts;
  std::map<std::string, std::set<std::string>> moviesByStem;
  std::set<std::string> plates;
  bool anyDoubt = false;
  for (const Site& site : sites) {
    ++counts[site.movie];
    moviesByStem[lowerCase(site.stem())].insert(site.movie);
    if (site.place.well) plates.insert(site.place.plate);
    anyDoubt = anyDoubt || site.place.wellIsDoubtful;
  }
  std::vector<Conditions::Row> rows;
  std::set<std::string> titles;
  for (const Site& site : sites) {
    Conditions::Row row{.movie = moviesByStem[lowerCase(site.stem())].size() > 1 ? site.movie : site.stem(),
                        .well = site.sureWell()};
    if (row.well && plates.size() == 1 && !anyDoubt) row.movie.clear();
    if (!row.well && counts[site.movie] > 1) row.position = site.position;
    if (titles.insert(row.title()).second) rows.push_back(row);
  }
  return rows;
}

Words Layout::valuesIn(std::size_t column) const {
  Words bySite(values.size());
  std::ranges::transform(values, bySite.begin(), [&](const Words& own) { return own[column]; });
  return bySite;
}

Layout layoutOf(const Conditions& conditions, std::vector<Site> sites) {
  Layout layout{conditions.columns, std::move(sites), {}};
  const bool namesWells = std::ranges::any_of(conditions.rows, [](const auto& row) { return row.well.has_value(); });
  if (namesWells) layout.columns.emplace_back("well");
  if (conditions.empty()) layout.columns.clear();
  std::set<const Conditions::Row*> used;
  Words without;
  for (const int index : rowsOfSites(conditions, layout.sites)) {
    const Site& site = layout.sites[layout.values.size()];
    Words& values = layout.values.emplace_back();
    if (index >= 0) {
      const Conditions::Row& row = conditions.rows[index];
      used.insert(&row);
      values = row.values + Words{row.well ? row.well->name() : ""};
    } else {
      without.push_back(site.shortName());
    }
    values.resize(layout.columns.size());
  }
  if (conditions.empty()) return layout;

  Words unknown;
  for (const Conditions::Row& row : conditions.rows)
    if (!used.contains(&row)) unknown.push_back(row.title());
  if (used.empty())
    throw InputError(fmt::format("The conditions fit none of the movies. They name {}, and the batch has {}.",
                                 someOf(unknown), someOf(without)));
  if (!unknown.empty())
    layout.notices.push_back(fmt::format("The conditions name what the batch does not have: {}.", someOf(unknown)));
  if (!without.empty())
    layout.notices.push_back(
        fmt::format("These have no condition, and are left out of the statistics: {}.", someOf(without)));
  return layout;
}

}  // namespace cellreel
