#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <regex>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/results/experiment/conditions.hpp"

namespace cellreel {
namespace {

constexpr std::size_t mostConditionBytes = std::size_t{1} << 20U;
constexpr std::size_t mostConditionRows = 5000;
constexpr std::size_t longestCondition = 500;

/// On one line, without control characters or spaces at its ends.
std::string tidied(const std::string& field) {
  if (field.size() > longestCondition)
    throw InputError(fmt::format("One of its fields has more than {} characters.", longestCondition));
  std::string text = replaced(withoutGuard(field), "\u00A0", " ");
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return joined(split(text, " "), " ");
}

/// The columns' numbers if this row heads a grid, and otherwise nothing.
std::vector<int> gridColumnsOf(const Words& row) {
  std::vector<int> numbers;
  for (std::size_t index = 1; index < row.size(); ++index) {
    const auto number = parseInteger(row[index]);
    if (!number || *number < 1 || (!numbers.empty() && *number != numbers.back() + 1)) return {};
    numbers.push_back(*number);
  }
  return row.front().size() == 1 ? std::vector<int>() : numbers;
}

bool headsAList(const Words& row) {
  return row.size() > 1 && std::ranges::any_of(row, [](const std::string& heading) {
           return lowerCase(heading) == "well" || lowerCase(heading) == "movie";
         });
}

/// The rows from the headings on, without blank ones. The separator is the one that makes headings of a row.
std::vector<Words> rowsIn(std::string_view text) {
  for (const char separator : {'\t', ';', ','}) {
    if (text.find(separator) == std::string_view::npos) continue;
    std::vector<Words> rows = parseCsv(text, separator);
    for (Words& row : rows) {
      if (row.size() == 1 && separator != ',') row.front().resize(std::min(row.front().size(), longestCondition));
      std::ranges::transform(row, row.begin(), tidied);
      while (!row.empty() && row.back().empty()) row.pop_back();
    }
    std::erase(rows, Words());
    rows.erase(rows.begin(), std::ranges::find_if(rows, [](const Words& row) {
                 return headsAList(row) || !gridColumnsOf(row).empty();
               }));
    if (rows.size() > mostConditionRows) throw InputError(fmt::format("It has more than {} rows.", mostConditionRows));
    if (!rows.empty()) return rows;
  }
  throw InputError(
      "It needs the headings well or movie, and condition; or a grid with 1, 2, 3 along its top and A, B, C down its "
      "side.");
}

Well wellNamed(const std::string& name) {
  static const std::regex whole(R"([a-z]{1,2}[/ -]?\d{1,3})", std::regex::icase);
  const auto well = std::regex_match(name, whole) ? wellIn(name) : std::nullopt;
  if (!well) throw InputError(fmt::format("'{}' is no well. Wells are named like B07.", name));
  return *well;
}

Conditions conditionsInList(const std::vector<Words>& rows) {
  Conditions conditions{{"condition"}, {}};
  std::map<std::string, std::size_t> places;
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    const std::string name = lowerCase(rows.front()[column]);
    if (name.empty()) continue;
    if (!places.emplace(name, column).second) throw InputError(fmt::format("It has two columns called '{}'.", name));
    const bool known = name == "dose" || name == "replicate";
    if (name != "movie" && name != "position" && name != "well" && name != "condition")
      conditions.columns.push_back(known ? name : rows.front()[column]);
  }
  if (!places.contains("condition"))
    throw InputError(fmt::format("It has no column 'condition'. Its columns are: {}.", joined(rows.front())));

  for (const Words& row : std::span(rows).subspan(1)) {
    if (row.size() > rows.front().size())
      throw InputError(fmt::format(
          "Its row '{}' has more fields than there are headings. Put text with a comma in quotes.", joined(row, ",")));
    const auto field = [&](const std::string& name) {
      const auto place = places.find(lowerCase(name));
      return place != places.end() && place->second < row.size() ? row[place->second] : std::string();
    };
    Conditions::Row read{field("movie"), parseInteger(field("position")), {}, {}};
    if (!field("well").empty()) read.well = wellNamed(field("well"));
    if (read.movie.empty() && !read.well)
      throw InputError(fmt::format("Its row '{}' names no well or movie.", joined(row, ",")));
    if (!read.position && !field("position").empty())
      throw InputError(fmt::format("The position '{}' is no number.", field("position")));
    for (const std::string& column : conditions.columns) read.values.push_back(field(column));
    if (!read.values.front().empty()) conditions.rows.push_back(read);
  }
  return conditions;
}

/// Further grids give further columns, which their corners name.
Conditions conditionsInGrids(const std::vector<Words>& rows) {
  Conditions conditions{{"condition"}, {}};
  std::map<Well, Words> byWell;
  std::set<std::pair<std::size_t, int>> seenRows;
  std::vector<int> numbers;
  std::size_t column = 0;
  for (const Words& row : rows) {
    if (const std::vector<int> heads = gridColumnsOf(row); !heads.empty() && row.front().size() != 2) {
      const std::string name = lowerCase(row.front());
      const bool isCondition = name == "condition" || (numbers.empty() && !doseColumnIn({name}) && name != "replicate");
      if (!isCondition && name.empty())
        throw InputError("Each further grid needs its column's name, such as dose, in its corner.");
      column = isCondition ? 0 : conditions.columns.size();
      if (!isCondition) conditions.columns.push_back(name == "dose" || name == "replicate" ? name : row.front());
      numbers = heads;
      continue;
    }
    if (row.size() > numbers.size() + 1)
      throw InputError(fmt::format("Its row {} is longer than the numbers above it.", row.front()));
    for (std::size_t index = 1; index < row.size(); ++index) {
      const Well well = wellNamed(row.front() + std::to_string(numbers[index - 1]));
      if (index == 1 && !seenRows.emplace(column, well.row).second)
        throw InputError(fmt::format("It has the row {} twice, and so the well {}.", well.rowName(), well.name()));
      byWell[well].resize(std::max(byWell[well].size(), column + 1));
      byWell[well][column] = row[index];
    }
  }
  for (auto& [well, values] : byWell) {
    values.resize(conditions.columns.size());
    if (!values.front().empty()) conditions.rows.push_back({{}, {}, well, values});
  }
  return conditions;
}

std::string withDecimalPoint(const std::string& dose) {
  static const std::regex thousands(R"([1-9]\d{0,2},\d{3}(\D.*)?)");
  static const std::regex comma(R"((\d+),(\d+.*))");
  if (std::regex_match(dose, thousands))
    throw InputError(fmt::format(
        "The comma in the dose '{}' could part thousands or decimals. Write it with a point or without.", dose));
  return std::regex_match(dose, comma) ? replaced(dose, ",", ".") : dose;
}

}  // namespace

Conditions parseConditions(std::string_view text) {
  if (text.size() > mostConditionBytes) throw InputError("It is larger than " + formatBytes(mostConditionBytes) + ".");
  const std::vector<Words> rows = rowsIn(text);
  Conditions conditions = gridColumnsOf(rows.front()).empty() ? conditionsInList(rows) : conditionsInGrids(rows);
  const auto dose = doseColumnIn(conditions.columns);
  std::set<std::string> seen;
  for (Conditions::Row& row : conditions.rows) {
    if (!seen.insert(row.title()).second) throw InputError(fmt::format("It names {} twice.", row.title()));
    if (dose) row.values[*dose] = withDecimalPoint(row.values[*dose]);
  }
  if (conditions.empty()) throw InputError("It gives no well or movie a condition.");
  return conditions;
}

Conditions readConditions(const Path& path) {
  const std::string bytes = readTextFile(path, "table of conditions", mostConditionBytes);
  try {
    if (extensionOf(path).starts_with(".xls") || extensionOf(path) == ".ods")
      throw InputError("It is a workbook. Save its sheet as CSV.");
    return parseConditions(decodedText(bytes));
  } catch (const InputError& error) {
    throw InputError(fmt::format("Cannot use the conditions {}. {}", inQuotes(path), error.what()));
  }
}

bool holdsHeadings(std::string_view text) {
  static const std::regex headings(R"(\b(well|movie)[\t,;]|[\t,;](well|movie)\b|[\t,;]1[\t,;]2[\t,;]3)",
                                   std::regex::icase);
  return std::regex_search(std::string(text.substr(0, std::min(text.find('\n'), longestCondition))), headings);
}

}  // namespace cellreel
