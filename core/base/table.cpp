#include "core/base/table.hpp"

#include <fmt/format.h>

#include "core/base/csv.hpp"
#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/base/text.hpp"

namespace cellreel {

std::size_t Table::indexOf(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end()) throw InputError(fmt::format("The table has no column '{}'.", name));
  return found - columns.begin();
}

std::vector<double> Table::column(std::string_view name) const {
  std::vector<double> cells(rowCount());
  for (std::size_t row = 0, index = indexOf(name); row < cells.size(); ++row) cells[row] = at(row, index);
  return cells;
}

Table Table::with(const std::vector<std::string>& names) const {
  Table part{{}, Values(rowCount() * names.size())};
  for (const std::string& name : names) {
    for (std::size_t row = 0, index = indexOf(name); row < rowCount(); ++row)
      part.values[row * names.size() + part.columns.size()] = at(row, index);
    part.columns.push_back(described(name));
  }
  return part;
}

void Table::sortBy(std::string_view name) {
  std::vector<std::pair<double, std::size_t>> order;
  for (const double key : column(name)) order.emplace_back(key, order.size());
  std::ranges::sort(order);
  const Values old = std::exchange(values, Values(values.size()));
  for (auto next = values.begin(); const auto& [key, row] : order)
    next = std::copy_n(&old[row * columns.size()], columns.size(), next);
}

std::string Table::csvHeader() const {
  std::vector<std::string> fields(columns.size());
  std::ranges::transform(columns, fields.begin(), csvText, &Column::name);
  return joined(fields, ",") + "\n";
}

std::string Table::csvRows() const {
  // Fewer rows are done before another thread would wake.
  constexpr int rowsTogether = 1000;
  std::vector<std::string> parts(rowCount() / rowsTogether + 1);
  parallelInStretches(static_cast<int>(rowCount()), rowsTogether, [&](int first, int end) {
    std::string& text = parts[first / rowsTogether];
    constexpr std::size_t usualLetters = 10;
    text.reserve((end - first) * columns.size() * usualLetters);
    for (int row = first; row < end; ++row)
      for (std::size_t column = 0; column < columns.size(); ++column) {
        if (columns[column].words.empty())
          appendNumber(text, at(row, column));
        else
          text += columns[column].wordOf(at(row, column));
        text += column + 1 == columns.size() ? '\n' : ',';
      }
  });
  return parts.size() == 1 ? std::move(parts.front()) : joined(parts, "");
}

}  // namespace cellreel
