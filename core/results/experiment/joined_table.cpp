#include "core/results/experiment/joined_table.hpp"

#include <fmt/format.h>
#include <charconv>
#include <fstream>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace cellreel {
namespace {

/// A line, and the next ones while a quote is open.
bool readRow(std::istream& stream, std::string& row) {
  if (!std::getline(stream, row)) return false;
  for (std::string more;
       row.find('"') != std::string::npos && std::ranges::count(row, '"') % 2 == 1 && std::getline(stream, more);)
    row += "\n" + more;
  if (row.ends_with('\r')) row.pop_back();
  return true;
}

/// Where the field after the one at `start` begins.
std::size_t nextField(std::string_view row, std::size_t start) {
  for (bool quoted = false; start < row.size() && (quoted || row[start] != ','); ++start)
    quoted = quoted != (row[start] == '"');
  return start + 1;
}

}  // namespace

JoinedTableReader::JoinedTableReader(Path path) : path_(std::move(path)) {
  std::ifstream stream(path_, std::ios::binary);
  std::string header;
  if (!readRow(stream, header) || trimmed(header).empty())
    throw IoError(fmt::format("Cannot read the table {}.", inQuotes(path_)));
  columns_ = parseCsv(replaced(header, "\uFEFF", "")).front();
  std::ranges::transform(columns_, columns_.begin(), withoutGuard);
  const Words site{"movie", "position", "position_name"};
  const auto found = std::ranges::search(columns_, site);
  if (found.empty()) return;
  conditionColumns_.assign(columns_.begin(), found.begin());
  leadCount_ = conditionColumns_.size() + site.size();
  columns_.erase(columns_.begin(), found.end());
}

void JoinedTableReader::forEachSite(const Words& wanted, const Take& take) const {
  Table table;
  std::vector<bool> isWanted;
  for (const std::string& column : columns_) {
    isWanted.push_back(std::ranges::count(wanted, column) > 0);
    if (isWanted.back()) table.columns.push_back(column);
  }
  while (!isWanted.empty() && !isWanted.back()) isWanted.pop_back();
  std::string lead;
  const auto finishSite = [&] {
    if (table.values.empty()) return;
    Words fields = leadCount_ > 0 ? parseCsv(lead).front() : Words();
    fields.resize(conditionColumns_.size() + 3);
    std::ranges::transform(fields, fields.begin(), withoutGuard);
    const auto site = fields.end() - 3;
    take({site[0], parseInteger(site[1]), site[2]}, {fields.begin(), site}, table);
    table.values.clear();
  };

  std::ifstream stream(path_, std::ios::binary);
  std::string row;
  for (readRow(stream, row); readRow(stream, row);) {
    if (row.empty()) continue;
    if (leadCount_ > 0 && (lead.empty() || !row.starts_with(lead))) {
      finishSite();
      std::size_t end = 0;
      for (std::size_t field = 0; field < leadCount_; ++field) end = nextField(row, end);
      lead = row.substr(0, end);
    }
    for (std::size_t start = lead.size(); const bool kept : isWanted) {
      if (start > row.size())
        throw InputError(fmt::format("{} is cut short, or has a row with too few fields.", inQuotes(path_)));
      if (kept) std::from_chars(row.data() + start, row.data() + row.size(), table.values.emplace_back(NAN));
      start = nextField(row, start);
    }
  }
  finishSite();
}

}  // namespace cellreel
