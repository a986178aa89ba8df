#pragma once

#include <map>

#include "core/formats/wells.hpp"
#include "core/results/experiment/sheet.hpp"

namespace cellreel {

/// Cells in the shape of a plate, with numbers along the top and letters down the side.
struct PlateGrid {
  /// The sheet's row with its numbers.
  std::size_t top = 0;
  /// As its corner, its title or its sheet gives them; either may be blank.
  std::string heading{};
  std::string plate{};
  std::map<Well, std::string> values{};
};

/// Anywhere in the sheet, from its top down.
std::vector<PlateGrid> gridsIn(const Sheet& sheet);
/// With a row for each well, and a column for each heading.
TextTable listOfGrids(std::vector<PlateGrid> grids);
/// "Plate 2" for "Doses of plate 2", or nothing.
std::string plateNamedIn(const std::string& title);

}  // namespace cellreel
