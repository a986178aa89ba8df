#pragma once

#include <string>
#include <vector>

namespace cellreel {

/// Named columns of numbers. A value that is not finite is missing.
struct Table {
  std::vector<std::string> columns;
  /// Row by row.
  std::vector<double> values;

  std::size_t rowCount() const { return columns.empty() ? 0 : values.size() / columns.size(); }
  double at(std::size_t row, std::size_t column) const { return values[row * columns.size() + column]; }
  /// Throws unless there is such a column.
  std::vector<double> column(std::string_view name) const;

  std::string csvHeader() const;
  std::string csvRows() const;
  std::string csv() const { return csvHeader() + csvRows(); }
};

}  // namespace cellreel
