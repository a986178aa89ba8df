#include "core/jobs/batch/joined_table.hpp"

#include "core/base/text.hpp"

namespace cellreel {

Words headingsOf(std::istream& table) {
  Words headings;
  CsvReader(table).next(headings);
  for (std::string& heading : headings) heading = csvText(withoutGuard(heading));
  return headings;
}

JoinedTable::JoinedTable(const Path& path, const Layout& layout, const std::vector<Words>& headers)
    : path_(path), layout_(layout), file_(path, true), stream_(file_.temporary(), std::ios::binary) {
  Words columns;
  for (const Words& header : headers)
    for (const std::string& column : header)
      if (places_.emplace(column, columns.size()).second) columns.push_back(column);
  Words lead;
  for (const std::string& column : layout.columns)
    lead.push_back(
        csvText(places_.contains(csvText(column)) || column == "position_name" ? "condition_" + column : column));
  stream_ << joined(lead + Words{"movie", "position", "position_name"} + columns, ",") << '\n';
}

void JoinedTable::startPosition(std::size_t position, const Words& columns) {
  Words lead = layout_.values[position];
  for (std::string& value : lead) value = csvField(value);
  const Site& site = layout_.sites[position];
  lead_ = joined(
      lead + Words{csvText(site.movie), site.position ? std::to_string(*site.position) : "", csvText(site.place.name)},
      ",");
  order_.clear();
  for (const std::string& column : columns) order_.push_back(places_.at(column));
}

void JoinedTable::addRow(const Words& values) {
  Words row(places_.size());
  for (std::size_t index = 0; index < order_.size(); ++index) row[order_[index]] = values.at(index);
  stream_ << lead_ << ',' << joined(row, ",") << '\n';
}

void JoinedTable::add(std::size_t position, const Words& columns, const Words& values) {
  startPosition(position, columns);
  addRow(values);
}

void JoinedTable::add(std::size_t position, const Path& table) {
  std::ifstream stream(table, std::ios::binary);
  startPosition(position, headingsOf(stream));
  const bool sameColumns = order_.size() == places_.size() && std::ranges::is_sorted(order_);
  for (std::string line; sameColumns && std::getline(stream, line);) stream_ << lead_ << ',' << line << '\n';
  CsvReader reader(stream);
  for (Words row; reader.next(row);) addRow(row);
}

void JoinedTable::commit() {
  stream_.close();
  requireWritten(stream_, path_);
  file_.commit();
}

}  // namespace cellreel
