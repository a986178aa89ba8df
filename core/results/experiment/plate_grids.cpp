#include "core/results/experiment/plate_grids.hpp"

#include <fmt/format.h>
#include <regex>
#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/results/experiment/headings.hpp"

namespace cellreel {
namespace {

/// Without its plate, and blank unless it has a word.
std::string headingIn(const std::string& title) {
  static const std::regex nameless(R"([^a-z\x80-\xff]*|(sheet|tabelle|feuil|hoja) ?\d*)", std::regex::icase);
  const std::string plate = plateNamedIn(title);
  const std::string rest = joined(split(plate.empty() ? title : replaced(title, plate, " "), " -:"), " ");
  const Topic topic = topicOf(rest);
  const bool ofTheGrid = topic == Topic::Well || topic == Topic::Row || topic == Topic::Column || topic == Topic::Plate;
  return std::regex_match(rest, nameless) || ofTheGrid ? "" : plate.empty() ? title : rest;
}

class GridFinder {
 public:
  explicit GridFinder(const Sheet& sheet) : sheet_(sheet), plate_(plateNamedIn(sheet.name)) {}

  std::vector<PlateGrid> grids() {
    std::vector<PlateGrid> found;
    for (std::size_t row = 0; row < sheet_.rows.size(); ++row)
      for (std::size_t corner = 0; corner < sheet_.rows[row].size(); ++corner)
        if (const std::vector<int> numbers = numbersAfter(row, corner); !numbers.empty()) {
          found.push_back(read(row, corner, numbers));
          corner += numbers.size();
        }
    return found;
  }

 private:
  /// Nothing unless this cell is the corner of a grid.
  std::vector<int> numbersAfter(std::size_t row, std::size_t corner) const {
    const std::string& name = sheet_.at(row, corner);
    if (taken_.contains({row, corner}) || rowNamed(name) || !rowNamed(sheet_.at(row + 1, corner))) return {};
    std::vector<int> numbers;
    while (const auto number = parseInteger(sheet_.at(row, corner + 1 + numbers.size()))) {
      if (!Well::at(1, *number) || (!numbers.empty() && *number <= numbers.back())) break;
      numbers.push_back(*number);
    }
    return numbers.size() > 1 || name.empty() ? numbers : std::vector<int>();
  }

  std::string titleAbove(std::size_t row, std::size_t corner, std::size_t width) const {
    for (std::size_t column = corner; row > 0 && column <= corner + width; ++column)
      if (!taken_.contains({row - 1, column}) && !sheet_.at(row - 1, column).empty()) return sheet_.at(row - 1, column);
    return row > 0 && !taken_.contains({row - 1, 0}) && sheet_.rows[row - 1].size() == 1 ? sheet_.at(row - 1, 0) : "";
  }

  PlateGrid read(std::size_t top, std::size_t corner, const std::vector<int>& numbers) {
    PlateGrid grid{top};
    const std::string title = titleAbove(top, corner, numbers.size());
    for (const std::string& label :
         {top > 1 ? titleAbove(top - 1, corner, numbers.size()) : "", title, sheet_.at(top, corner)})
      if (!plateNamedIn(label).empty()) plate_ = plateNamedIn(label);
    grid.plate = plate_;
    for (const std::string& label : {sheet_.name, title, sheet_.at(top, corner)})
      if (!headingIn(label).empty()) grid.heading = headingIn(label);

    for (std::size_t row = top + 1; const auto letter = rowNamed(sheet_.at(row, corner)); ++row) {
      if (grid.values.contains({*letter, numbers.front() - 1}))
        throw InputError(fmt::format("It has the row {} twice, and so the well {}.", sheet_.at(row, corner),
                                     Well{*letter, numbers.front() - 1}.name()));
      const std::size_t beyond = corner + numbers.size() + 1;
      if (!sheet_.at(row, beyond).empty() && !rowNamed(sheet_.at(row, beyond)) && sheet_.at(top, beyond).empty())
        throw InputError(fmt::format("Its row {} is longer than the numbers above it.", sheet_.at(row, corner)));
      for (std::size_t column = corner; column < beyond; ++column) taken_.emplace(row, column);
      for (std::size_t index = 0; index < numbers.size(); ++index)
        grid.values[{*letter, numbers[index] - 1}] = sheet_.at(row, corner + 1 + index);
    }
    return grid;
  }

  const Sheet& sheet_;
  /// A plate's name holds for the grids after it.
  std::string plate_;
  std::set<std::pair<std::size_t, std::size_t>> taken_;
};

/// A plate's first grid holds its conditions, whatever its title, unless it or another says otherwise.
void nameTheGridsOfConditions(std::vector<PlateGrid>& grids) {
  std::set<std::string> plates;
  for (const PlateGrid& grid : grids)
    if (topicOf(grid.heading) == Topic::Condition) plates.insert(grid.plate);
  std::map<std::string, std::string> renamed;
  for (PlateGrid& grid : grids) {
    const Topic topic = topicOf(grid.heading);
    if (topic != Topic::Dose && topic != Topic::Replicate && plates.insert(grid.plate).second)
      renamed[grid.plate] = grid.heading;
    else if (grid.heading.empty())
      throw InputError("Each further grid needs its column's name, such as dose, in its corner or above it.");
    if (renamed.contains(grid.plate) && renamed[grid.plate] == grid.heading) grid.heading = "condition";
  }
}

}  // namespace

std::string plateNamedIn(const std::string& title) {
  static const std::regex form(R"(\b(plate|exp|experiment|rep|replicate|run)([ _#-]*\d+|[ _][a-z]\b))",
                               std::regex::icase);
  std::smatch found;
  return std::regex_search(title, found, form) ? found.str() : "";
}

std::vector<PlateGrid> gridsIn(const Sheet& sheet) {
  return GridFinder(sheet).grids();
}

TextTable listOfGrids(std::vector<PlateGrid> grids) {
  constexpr std::size_t mostGrids = 500;
  if (grids.size() > mostGrids) throw InputError(fmt::format("It has more than {} grids.", mostGrids));
  // One name for all is only a title, and a grid without one belongs to the plate that has it.
  std::set<std::string> plates;
  for (const PlateGrid& grid : grids)
    if (!grid.plate.empty()) plates.insert(lowerCase(grid.plate));
  for (PlateGrid& grid : grids)
    if (plates.size() < 2) grid.plate.clear();
  nameTheGridsOfConditions(grids);

  TextTable list{{"well", plates.size() < 2 ? "" : "plate"}};
  std::map<std::pair<std::string, Well>, Words> byWell;
  for (const PlateGrid& grid : grids) {
    const std::size_t column =
        std::ranges::find(list.columns, lowerCase(grid.heading), lowerCase) - list.columns.begin();
    if (column == list.columns.size()) list.columns.push_back(grid.heading);
    for (const auto& [well, value] : grid.values) {
      if (value.empty()) continue;
      Words& row = byWell.try_emplace({lowerCase(grid.plate), well}, Words{well.name(), grid.plate}).first->second;
      row.resize(list.columns.size());
      if (!row[column].empty() && row[column] != value)
        throw InputError(fmt::format("It names well {} twice, in two grids called '{}'.", well.name(), grid.heading));
      row[column] = value;
    }
  }
  for (const auto& [place, row] : byWell) list.rows.push_back(row);
  return list;
}

}  // namespace cellreel
