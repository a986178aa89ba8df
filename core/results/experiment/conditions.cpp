#include "core/results/experiment/conditions.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <regex>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace cellreel {
namespace {

/// "a, b, c and 4 more"
std::string someOf(Words names) {
  constexpr std::size_t mostNamed = 12;
  if (names.size() <= mostNamed) return joined(names);
  const std::size_t more = names.size() - mostNamed;
  names.resize(mostNamed);
  return fmt::format("{} and {} more", joined(names), more);
}

std::string withoutEnding(const std::string& movie) {
  std::string path = replaced(movie, "\\", "/");
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  // A dot within a name, as in "0.5 uM", starts no ending.
  static const std::regex ending(
      R"((\.ome)?\.(tiff?|nd2?|czi|lif|lsm|stk|dv|ims|zarr|png|jpe?g|avi|mp4|mov|cellreel)$)", std::regex::icase);
  return std::regex_replace(path, ending, "");
}

/// One names the same movie as another if either ends in the other.
std::string comparablePath(const std::string& movie) {
  const std::string path = lowerCase(withoutEnding(Path(movie).lexically_normal().string()));
  return path.starts_with('/') ? path : "/" + path;
}

}  // namespace

std::string Site::stem() const {
  return Path(withoutEnding(movie)).filename().string();
}

std::optional<Well> Site::well() const {
  if (areWells({positionName})) return wellIn(positionName);
  const auto ofTheMovie = wellIn(stem());
  // Of "F03" and a movie called "day1_t0", the first is still the better guess.
  static const std::regex padded(R"([a-z]/?\d\d.*|[a-z]/.*)", std::regex::icase);
  return ofTheMovie && !std::regex_match(positionName, padded) ? ofTheMovie : wellIn(positionName);
}

std::string Conditions::Row::title() const {
  Words parts;
  if (!movie.empty()) parts.push_back("'" + movie + "'");
  if (position) parts.push_back(fmt::format("position {}", *position));
  if (well) parts.push_back("well " + well->name());
  return joined(parts, " ");
}

std::string Conditions::csv() const {
  TextTable table{{"movie", "position", "well"}};
  table.columns.insert(table.columns.end(), columns.begin(), columns.end());
  for (const Row& row : rows) {
    Words& line = table.rows.emplace_back(
        Words{row.movie, row.position ? std::to_string(*row.position) : "", row.well ? row.well->name() : ""});
    line.insert(line.end(), row.values.begin(), row.values.end());
  }
  return table.csv();
}

std::vector<int> rowsOfSites(const Conditions& conditions, const std::vector<Site>& sites) {
  Words paths;
  for (const Conditions::Row& row : conditions.rows) paths.push_back(comparablePath(row.movie));
  std::vector<int> found;
  for (const Site& site : sites) {
    const std::string path = comparablePath(site.movie);
    const std::optional<Well> well = site.well();
    const bool namesItsWell = areWells({site.positionName});
    int& own = found.emplace_back(-1);
    for (int index = 0; index < std::ssize(paths); ++index) {
      const Conditions::Row& row = conditions.rows[index];
      const bool sameMovie = row.movie.empty() || path.ends_with(paths[index]) || paths[index].ends_with(path);
      // Where the movie does not say which well it shows, a row that names the movie does.
      const bool sameWell = !row.well || row.well == well || (!row.movie.empty() && (row.position || !namesItsWell));
      if (!sameMovie || !sameWell || (row.position && row.position != site.position)) continue;
      if (own >= 0)
        throw InputError(fmt::format("The conditions have two rows for '{}': {} and {}.", site.movie,
                                     conditions.rows[own].title(), row.title()));
      own = index;
    }
  }
  return found;
}

std::vector<Conditions::Row> blankRowsFor(const std::vector<Site>& sites) {
  std::map<std::string, Words> positionNames;
  std::map<std::string, std::set<std::string>> moviesByStem;
  for (const Site& site : sites) {
    positionNames[site.movie].push_back(site.positionName);
    moviesByStem[lowerCase(site.stem())].insert(site.movie);
  }
  std::set<std::string> plates;
  for (const auto& [movie, names] : positionNames)
    if (areWells(names)) plates.insert(movie);

  std::vector<Conditions::Row> rows;
  std::set<std::string> titles;
  for (const Site& site : sites) {
    Conditions::Row row{
        moviesByStem[lowerCase(site.stem())].size() > 1 ? site.movie : site.stem(), {}, site.well(), {}};
    if (plates.contains(site.movie)) {
      if (positionNames.size() == 1) row.movie.clear();
    } else {
      // The "e1" of a file's name may as well be an experiment.
      if (row.well && site.stem().find(row.well->name()) == std::string::npos) row.well.reset();
      if (!row.well && positionNames[site.movie].size() > 1) row.position = site.position;
    }
    if (titles.insert(row.title()).second) rows.push_back(row);
  }
  return rows;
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
      without.push_back(site.positionName.empty() ? site.stem() : site.positionName);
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

std::optional<std::size_t> doseColumnIn(const Words& columns) {
  static const std::regex heading(R"((dose|concentration|conc\.?)([ _,(\[].*)?)", std::regex::icase);
  for (std::size_t column = 0; column < columns.size(); ++column)
    if (std::regex_match(columns[column], heading)) return column;
  return {};
}

}  // namespace cellreel
