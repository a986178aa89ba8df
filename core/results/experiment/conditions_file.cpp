#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <regex>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/results/experiment/conditions.hpp"
#include "core/results/experiment/doses.hpp"
#include "core/results/experiment/headings.hpp"
#include "core/results/experiment/plate_grids.hpp"

namespace cellreel {
namespace {

constexpr const char* neededHeadings =
    "It needs the headings well or movie, and condition; or a grid with 1, 2, 3 along its top and A, B, C down its "
    "side.";

/// The row of a list's headings. A line such as "File: plate.xlsx" above them has no heading of conditions.
std::optional<std::size_t> headingRowIn(const Sheet& sheet) {
  constexpr std::size_t mostRowsAbove = 50;
  std::optional<std::size_t> weak;
  for (std::size_t row = 0; row < std::min(sheet.rows.size(), mostRowsAbove); ++row) {
    std::set<Topic> topics;
    for (const std::string& field : sheet.rows[row])
      if (!field.empty()) topics.insert(topicOf(field));
    const bool namesPlaces = topics.contains(Topic::Well) || topics.contains(Topic::Movie) ||
                             topics.contains(Topic::Position) ||
                             (topics.contains(Topic::Row) && topics.contains(Topic::Column));
    if (namesPlaces && topics.contains(Topic::Condition)) return row;
    if (namesPlaces && topics.size() > 1 && !weak) weak = row;
  }
  return weak;
}

/// What a sheet holds: grids, a list, or neither.
struct SheetContent {
  explicit SheetContent(const Sheet& sheet) {
    const auto top = headingRowIn(sheet);
    if (!top || !columnAbout(Topic::Condition, sheet.rows[*top])) grids = gridsIn(sheet);
    // The rows "A,1,2" of a list look like a grid's, but come right below its headings.
    if (top && !grids.empty() && *top < grids.front().top &&
        sheet.rows[*top].size() >= sheet.rows[grids.front().top].size())
      grids.clear();
    if (top && grids.empty())
      list = {sheet.rows[*top], {sheet.rows.begin() + static_cast<std::ptrdiff_t>(*top) + 1, sheet.rows.end()}};
  }

  bool empty() const { return grids.empty() && list.columns.empty(); }

  std::vector<PlateGrid> grids;
  TextTable list;
};

std::optional<Well> wellWritten(const std::string& name) {
  static const std::regex whole(R"((?:well[ _]?)?([a-z]{1,2})[/ _-]?(\d{1,3})|r(\d{1,2})c(\d{1,2}))",
                                std::regex::icase);
  std::smatch parts;
  if (!std::regex_match(name, parts, whole)) return {};
  if (parts[3].matched) return Well::at(std::stoi(parts.str(3)), std::stoi(parts.str(4)));
  return Well::at(rowNamed(parts.str(1)).value_or(-1) + 1, std::stoi(parts.str(2)));
}

/// Reads the rows of a list by what its headings are about.
class ListReader {
 public:
  explicit ListReader(TextTable list) : list_(std::move(list)) {
    std::set<std::string> seen;
    for (const std::string& heading : list_.columns)
      if (!heading.empty() && !seen.insert(lowerCase(heading)).second)
        throw InputError(fmt::format("It has two columns called '{}'.", lowerCase(heading)));
    for (Words& row : list_.rows) row.resize(list_.columns.size());
    // Lists that are pasted one below the other repeat their headings.
    std::erase(list_.rows, list_.columns);
    findPlaces();
    findValues();
  }

  Conditions conditions() const {
    Conditions conditions{{"condition"}, {}};
    for (const std::size_t column : others_) {
      const std::string name = lowerCase(list_.columns[column]);
      conditions.columns.push_back(name == "dose" || name == "replicate" ? name : list_.columns[column]);
    }
    for (const Words& row : list_.rows) {
      Conditions::Row read{field(row, Topic::Movie), parseInteger(field(row, Topic::Position)), {}, {conditionOf(row)}};
      if (read.values.front().empty()) continue;
      read.well = wellWritten(wellTextOf(row));
      if (!read.well && !wellTextOf(row).empty())
        throw InputError(fmt::format("'{}' is no well. Wells are named like B07.", wellTextOf(row)));
      if (read.movie.empty() && !read.well)
        throw InputError(fmt::format("Its row '{}' names no well or movie.", joined(row, ",")));
      if (!read.position && !field(row, Topic::Position).empty())
        throw InputError(fmt::format("The position '{}' is no number.", field(row, Topic::Position)));
      for (const std::size_t column : others_) read.values.push_back(row[column]);
      conditions.rows.push_back(read);
    }
    return conditions;
  }

 private:
  std::string field(const Words& row, Topic topic) const {
    return places_.contains(topic) ? row[places_.at(topic)] : "";
  }

  std::string wellTextOf(const Words& row) const {
    const std::string letter = field(row, Topic::Row);
    return (parseInteger(letter) ? "r" + letter + "c" : letter) + field(row, Topic::Column) + field(row, Topic::Well);
  }

  /// A dose alone, as under "Taxol (nM)", is that of its heading.
  std::string conditionOf(const Words& row) const {
    if (places_.contains(Topic::Condition)) return field(row, Topic::Condition);
    const std::size_t dose = columnAbout(Topic::Dose, list_.columns).value();
    const std::string& heading = list_.columns[dose];
    return row[dose].empty() ? "" : std::string(trimmed(heading.substr(0, heading.find_first_of("([", 1))));
  }

  void take(Topic topic) {
    if (const auto column = columnAbout(topic, list_.columns)) places_[topic] = *column;
  }

  void findPlaces() {
    take(Topic::Well);
    take(Topic::Position);
    if (!places_.contains(Topic::Well) && places_.contains(Topic::Position) &&
        std::ranges::any_of(list_.rows,
                            [&](const Words& row) { return wellWritten(field(row, Topic::Position)).has_value(); }))
      places_[Topic::Well] = places_.extract(Topic::Position).mapped();
    if (!places_.contains(Topic::Well) && columnAbout(Topic::Row, list_.columns) &&
        columnAbout(Topic::Column, list_.columns)) {
      take(Topic::Row);
      take(Topic::Column);
    }
    // Beside wells that tell the rows apart, "image" or "file" may be a mere note.
    std::set<std::string> wells{""};
    const bool wellsSuffice =
        std::ranges::all_of(list_.rows, [&](const Words& row) { return wells.insert(wellTextOf(row)).second; });
    if (!wellsSuffice || std::ranges::count(list_.columns, "movie", lowerCase) > 0) take(Topic::Movie);
  }

  void findValues() {
    take(Topic::Condition);
    for (const Topic topic : {Topic::Factor, Topic::Unknown})
      if (const auto column = columnAbout(topic, list_.columns)) places_.try_emplace(Topic::Condition, *column);
    if (!places_.contains(Topic::Condition) && !columnAbout(Topic::Dose, list_.columns))
      throw InputError(fmt::format("It has no column 'condition'. Its columns are: {}.", joined(list_.columns)));
    for (std::size_t column = 0; column < list_.columns.size(); ++column)
      if (!list_.columns[column].empty() &&
          std::ranges::none_of(places_, [&](const auto& place) { return place.second == column; }))
        others_.push_back(column);
  }

  TextTable list_;
  std::map<Topic, std::size_t> places_;
  std::vector<std::size_t> others_;
};

void dropRepeatedRows(Conditions& conditions) {
  const auto plate = columnAbout(Topic::Plate, conditions.columns);
  std::map<Words, Words> seen;
  std::erase_if(conditions.rows, [&](const Conditions::Row& row) {
    const auto [first, isNew] = seen.try_emplace({row.title(), plate ? row.values[*plate] : ""}, row.values);
    if (first->second != row.values) throw InputError(fmt::format("It names {} twice.", row.title()));
    return !isNew;
  });
}

Conditions conditionsIn(const TextTable& list, NumberStyle style) {
  Conditions conditions = ListReader(list).conditions();
  if (conditions.empty()) throw InputError("It gives no well or movie a condition.");
  if (conditions.rows.size() >= mostConditionRows)
    throw InputError(fmt::format("It has more than {} rows.", mostConditionRows));
  for (std::size_t column = 1; column < conditions.columns.size(); ++column) {
    Words values;
    for (const Conditions::Row& row : conditions.rows) values.push_back(row.values[column]);
    if (!holdsDoses(conditions.columns[column], values)) continue;
    for (std::size_t row = 0; const std::string& dose : withDecimalPoints(values, style))
      conditions.rows[row++].values[column] = dose;
  }
  dropRepeatedRows(conditions);
  return conditions;
}

/// The separator is the one that gives headings.
std::optional<std::pair<SheetContent, NumberStyle>> contentOfText(std::string_view text) {
  if (text.size() > mostConditionBytes) throw InputError("It is larger than " + formatBytes(mostConditionBytes) + ".");
  for (const auto& [separator, style] : {std::pair('\t', NumberStyle::PartedByTabs),
                                         {';', NumberStyle::PartedBySemicolons},
                                         {',', NumberStyle::PartedByCommas}}) {
    if (text.find(separator) == std::string_view::npos) continue;
    std::vector<Words> rows = parseCsv(text, separator);
    // With the wrong separator, a whole line is one field.
    constexpr std::size_t longestTitle = 200;
    for (Words& row : rows)
      if (row.size() == 1) row.front().resize(std::min(row.front().size(), longestTitle));
    if (SheetContent content(Sheet({}, rows)); !content.empty()) return std::pair(content, style);
  }
  return {};
}

/// The first sheet with conditions says what the others must be like to count: grids, or lists with its headings.
TextTable listInWorkbook(const std::vector<Sheet>& sheets) {
  std::vector<PlateGrid> grids;
  std::vector<std::pair<std::string, TextTable>> lists;
  for (const Sheet& sheet : sheets) {
    const SheetContent content(sheet);
    if (lists.empty()) grids.insert(grids.end(), content.grids.begin(), content.grids.end());
    if (grids.empty() && !content.empty() && (lists.empty() || lists.front().second.columns == content.list.columns))
      lists.emplace_back(sheet.name, content.list);
  }
  if (!grids.empty()) return listOfGrids(grids);
  if (lists.empty()) throw InputError(neededHeadings);
  TextTable all{lists.front().second.columns};
  const std::size_t width = all.columns.size();
  if (lists.size() > 1 && !columnAbout(Topic::Plate, all.columns) && !plateNamedIn(lists.front().first).empty())
    all.columns.emplace_back("plate");
  for (const auto& [name, list] : lists)
    for (const Words& row : list.rows) {
      all.rows.emplace_back(row).resize(width);
      all.rows.back().push_back(name);
    }
  return all;
}

}  // namespace

Conditions parseConditions(std::string_view text) {
  const auto found = contentOfText(text);
  if (!found) throw InputError(neededHeadings);
  const auto& [content, style] = *found;
  for (const Words& row : content.list.rows)
    if (row.size() > content.list.columns.size())
      throw InputError(fmt::format(
          "Its row '{}' has more fields than there are headings. Put text with a comma in quotes.", joined(row, ",")));
  return conditionsIn(content.grids.empty() ? content.list : listOfGrids(content.grids), style);
}

Conditions readConditions(const Path& path) {
  const std::string bytes = readTextFile(path, "table of conditions", mostConditionBytes);
  try {
    const std::string ending = extensionOf(path);
    if (ending == ".xlsx" || ending == ".xlsm")
      return conditionsIn(listInWorkbook(readWorkbook(path)), NumberStyle::Workbook);
    if (ending.starts_with(".xls") || ending == ".ods") throw InputError("Save this workbook as .xlsx or CSV.");
    return parseConditions(decodedText(bytes));
  } catch (const InputError& error) {
    throw InputError(fmt::format("Cannot use the conditions {}. {}", inQuotes(path), error.what()));
  }
}

bool holdsHeadings(std::string_view text) {
  return contentOfText(text).has_value();
}

}  // namespace cellreel
