#pragma once

#include <algorithm>
#include <boost/core/noinit_adaptor.hpp>
#include <cmath>
#include <string>
#include <vector>

#include "core/base/column.hpp"

namespace cellreel {

/// Named columns of numbers. A value that is not finite is missing.
struct Table {
  /// `resize` leaves new values unset, so that all cores can be the first to write a large table.
  using Values = std::vector<double, boost::noinit_adaptor<std::allocator<double>>>;

  std::vector<Column> columns;
  /// Row by row.
  Values values;

  std::size_t rowCount() const { return columns.empty() ? 0 : values.size() / columns.size(); }
  double at(std::size_t row, std::size_t column) const { return values[row * columns.size() + column]; }
  bool has(std::string_view name) const { return findColumn(columns, name) != nullptr; }
  /// These throw unless there is such a column.
  std::size_t indexOf(std::string_view name) const;
  const Column& described(std::string_view name) const { return columns[indexOf(name)]; }
  std::vector<double> column(std::string_view name) const;
  /// Only these columns.
  Table with(const std::vector<std::string>& names) const;
  /// Keeps the rows for which `keeps(row)` holds.
  void keepRows(const auto& keeps) {
    Values kept;
    for (std::size_t row = 0; row < rowCount(); ++row)
      if (keeps(row)) std::copy_n(&values[row * columns.size()], columns.size(), std::back_inserter(kept));
    values = std::move(kept);
  }
  void sortBy(std::string_view name);
  /// Sets each row's cell to `valueOf(row)`.
  void fill(std::string_view name, const auto& valueOf) {
    for (std::size_t row = 0, index = indexOf(name); row < rowCount(); ++row)
      values[row * columns.size() + index] = valueOf(row);
  }
  void addBlankRows(std::size_t count) { values.resize(values.size() + count * columns.size(), NAN); }
  void append(const Table& more) { values.insert(values.end(), more.values.begin(), more.values.end()); }

  std::string csvHeader() const;
  std::string csvRows() const;
  std::string csv() const { return csvHeader() + csvRows(); }
  void serialize(auto& archive) { archive(columns, values); }
};

}  // namespace cellreel
