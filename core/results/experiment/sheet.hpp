#pragma once

#include "core/base/csv.hpp"
#include "core/base/files.hpp"

namespace cellreel {

constexpr std::size_t mostConditionBytes = std::size_t{1} << 20U;
constexpr std::size_t mostConditionRows = 5000;
constexpr std::size_t mostConditionColumns = 500;

/// Cells of text, from a workbook or a file of text.
struct Sheet {
  /// With each field on one line, and without blank rows or blank fields at the ends. Throws if it is past a limit.
  Sheet(const std::string& ownName, std::vector<Words> cells);

  /// Blank beyond the cells.
  const std::string& at(std::size_t row, std::size_t column) const;

  std::string name;
  std::vector<Words> rows;
};

/// The visible sheets of an `.xlsx` file. Merged cells all hold their text, and numbers have a decimal point.
std::vector<Sheet> readWorkbook(const Path& path);

}  // namespace cellreel
