#include "core/results/experiment/stored_table.hpp"

#include <fmt/format.h>
#include <fstream>
#include <map>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace cellreel {
namespace {

void sortByFrameAndLabel(Table& table) {
  std::vector<std::size_t> keys;
  for (const char* name : {"frame", "label"})
    if (table.has(name)) keys.push_back(table.indexOf(name));
  const auto before = [&](std::size_t first, std::size_t second) {
    for (const std::size_t key : keys)
      if (const auto order = std::strong_order(table.at(first, key), table.at(second, key)); std::is_neq(order))
        return std::is_lt(order);
    return false;
  };
  std::vector<std::size_t> order(table.rowCount());
  std::iota(order.begin(), order.end(), 0);
  if (std::ranges::is_sorted(order, before)) return;
  std::ranges::stable_sort(order, before);
  Table::Values sorted;
  for (const std::size_t row : order)
    for (std::size_t column = 0; column < table.columns.size(); ++column) sorted.push_back(table.at(row, column));
  table.values = std::move(sorted);
}

}  // namespace

StoredTable::StoredTable(Path path) : path_(std::move(path)) {
  std::ifstream stream(path_, std::ios::binary);
  if (!CsvReader(stream).next(names_)) throw IoError(fmt::format("Cannot read the table {}.", inQuotes(path_)));
  for (std::string& name : names_) name = withoutGuard(replaced(name, "\uFEFF", ""));
  const Words site{"movie", "position", "position_name"};
  const auto found = std::ranges::search(names_, site);
  if (found.empty()) return;
  conditionColumns_.assign(names_.begin(), found.begin());
  leadCount_ = conditionColumns_.size() + site.size();
  names_.erase(names_.begin(), found.end());
}

std::vector<StoredTable::Part> StoredTable::parts(const std::vector<Column>& wanted) const {
  const std::size_t width = leadCount_ + names_.size();
  std::vector<std::size_t> places(wanted.size());
  std::ranges::transform(wanted, places.begin(), [&](const Column& column) {
    return leadCount_ + (std::ranges::find(names_, column.name) - names_.begin());
  });

  std::vector<Part> all;
  std::map<Words, std::size_t> indices;
  std::ifstream stream(path_, std::ios::binary);
  CsvReader reader(stream);
  Words row;
  for (reader.next(row); reader.next(row);) {
    if (row.size() < width)
      throw InputError(fmt::format("{} is cut short, or has a row with too few fields.", inQuotes(path_)));
    const auto end = row.begin() + static_cast<std::ptrdiff_t>(leadCount_);
    const auto site = row.begin() + std::ssize(conditionColumns_);
    const auto [index, isNew] = indices.try_emplace({site, end}, all.size());
    if (isNew) {
      Words lead(leadCount_);
      std::ranges::transform(row.begin(), end, lead.begin(), withoutGuard);
      Part& part = all.emplace_back(
          Part{{}, {lead.begin(), lead.begin() + std::ssize(conditionColumns_)}, {wanted, {}}, {end, row.end()}});
      if (leadCount_ > 0) part.site = {lead[leadCount_ - 3], parseInteger(lead[leadCount_ - 2]), {lead.back()}};
    }
    for (const std::size_t place : places)
      all[index->second].rows.values.push_back(place < width ? parseNumber(row[place]).value_or(NAN) : NAN);
  }
  for (Part& part : all) sortByFrameAndLabel(part.rows);
  return all;
}

Table StoredTable::rows(const std::vector<Column>& wanted) const {
  std::vector<Part> all = parts(wanted);
  return all.empty() ? Table{wanted, {}} : std::move(all.front().rows);
}

}  // namespace cellreel
