#include "core/jobs/batch/combined_tables.hpp"

#include <fmt/format.h>

#include <fstream>

#include "core/base/text.hpp"
#include "core/jobs/batch/result_folder.hpp"
#include "core/jobs/export/table_files.hpp"
#include "core/results/experiment/condition_tables.hpp"

namespace cellreel {
namespace {

/// Reads a field's table. Its fields stay as they are written, so a column that is named after a stage keeps its
/// quotes.
class TableReader {
 public:
  explicit TableReader(const Path& path) : stream_(path) {
    if (!next(columns_)) throw IoError(fmt::format("Cannot read {}.", inQuotes(path)));
  }

  const Words& columns() const { return columns_; }

  bool next(std::string& line) { return static_cast<bool>(std::getline(stream_, line)); }

  bool next(Words& row) {
    std::string line;
    if (!next(line)) return false;
    row.assign(1, {});
    for (bool quoted = false; const char c : line) {
      if (c == '"') quoted = !quoted;
      if (c == ',' && !quoted)
        row.emplace_back();
      else
        row.back() += c;
    }
    return true;
  }

 private:
  std::ifstream stream_;
  Words columns_;
};

/// Writes rows under the union of their columns, each led by its field.
class JoinedTable {
 public:
  JoinedTable(const Path& path, const Layout& layout, const std::vector<Words>& headers)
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

  /// The rows that follow are this field's, and have these columns.
  void startField(std::size_t index, const Words& columns) {
    Words lead = layout_.values[index];
    for (std::string& value : lead) value = csvField(value);
    const Site& site = layout_.sites[index];
    lead_ = joined(lead + Words{csvText(site.movie), site.position ? std::to_string(*site.position) : "",
                                csvText(site.positionName)},
                   ",");
    order_.clear();
    for (const std::string& column : columns) order_.push_back(places_.at(column));
  }

  bool hasSameColumns() const { return order_.size() == places_.size() && std::ranges::is_sorted(order_); }
  void addAsItIs(const std::string& line) { stream_ << lead_ << ',' << line << '\n'; }

  void add(const Words& values) {
    Words row(places_.size());
    for (std::size_t index = 0; index < order_.size(); ++index) row[order_[index]] = values.at(index);
    addAsItIs(joined(row, ","));
  }

  void commit() {
    stream_.close();
    requireWritten(stream_, path_);
    file_.commit();
  }

 private:
  Path path_;
  const Layout& layout_;
  PendingFile file_;
  std::ofstream stream_;
  std::map<std::string, std::size_t> places_;
  std::string lead_;
  std::vector<std::size_t> order_;
};

using Records = std::vector<std::optional<Json>>;

void joinTables(const Path& path, const std::vector<Field>& fields, const Layout& layout, const Records& records,
                const std::stop_token& stop) {
  std::vector<std::pair<std::size_t, Path>> parts;
  std::vector<Words> headers;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    if (!records[index] || !records[index]->at("bytes").contains(path.filename().string())) continue;
    parts.emplace_back(index, path.parent_path() / fields[index].name / path.filename());
    headers.push_back(TableReader(parts.back().second).columns());
  }
  if (parts.empty()) {
    std::filesystem::remove(path);
    return;
  }
  JoinedTable table(path, layout, headers);
  for (const auto& [field, part] : parts) {
    throwIfStopped(stop);
    TableReader reader(part);
    table.startField(field, reader.columns());
    for (std::string line; table.hasSameColumns() && reader.next(line);) table.addAsItIs(line);
    for (Words row; reader.next(row);) table.add(row);
  }
  table.commit();
}

std::string fieldOf(const Json& value) {
  if (value.is_string()) return csvText(value.get<std::string>());
  return value.is_number() ? numberText(value.get<double>()) : "";
}

constexpr std::array summaryParts{"summary", "derived", "fits"};

void writeSummary(const Path& path, const std::vector<Field>& fields, const Layout& layout, const Records& records) {
  std::vector<Words> headers;
  std::vector<Words> rows;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    Words& header = headers.emplace_back(Words{"status", "folder"});
    Words& row = rows.emplace_back(Words{records[index] ? "done" : "failed", csvText(fields[index].name)});
    if (!records[index]) continue;
    for (const char* group : summaryParts) {
      const Json values = records[index]->value(group, Json());
      for (const auto& [name, value] : values.items()) {
        header.push_back(csvText(name));
        row.push_back(fieldOf(value));
      }
    }
  }
  JoinedTable table(path, layout, headers);
  for (std::size_t index = 0; index < fields.size(); ++index) {
    table.startField(index, headers[index]);
    table.add(rows[index]);
  }
  table.commit();
}

std::optional<Json> currentRecordOf(const Experiment& experiment, const Field& field) {
  try {
    return ResultFolder(experiment, field).currentRecord();
  } catch (const std::exception&) {
    return {};
  }
}

constexpr const char* markerName = "cellreel-batch.json";
constexpr const char* conditionsName = "conditions.csv";
constexpr const char* coursesName = "conditions-frames.csv";

/// The names of the joined tables that this recipe has.
std::set<std::string> joinedTablesOf(const Recipe& recipe) {
  std::set<std::string> names;
  for (const Path& table : TableNames(cellTableName, recipe).all()) names.insert(table.string());
  return names;
}

std::set<std::string> tablesOf(const Experiment& experiment) {
  std::set<std::string> names = joinedTablesOf(experiment.recipe);
  names.insert(summaryName);
  if (!experiment.conditions.empty()) names.insert({layoutName, conditionsName, coursesName});
  return names;
}

void writeConditionTables(const Experiment& experiment, const std::vector<Field>& fields, const Layout& layout,
                          const Records& records) {
  std::vector<std::pair<std::string, std::vector<double>>> measures;
  std::vector<Table> frames(fields.size());
  for (std::size_t index = 0; index < fields.size(); ++index) {
    if (!records[index]) continue;
    frames[index] = readFrameTable(experiment, fields[index]);
    for (const char* part : summaryParts) {
      const Json values = records[index]->value(part, Json());
      for (const auto& [name, value] : values.items()) {
        if (name.ends_with("_note")) continue;
        auto measure = std::ranges::find(measures, name, [](const auto& entry) { return entry.first; });
        if (measure == measures.end())
          measure = measures.emplace(measure, name, std::vector<double>(fields.size(), NAN));
        if (value.is_number()) measure->second[index] = value.get<double>();
      }
    }
  }
  const Design design(layout);
  writeTextFile(experiment.folder / layoutName, experiment.conditions.csv());
  writeTextFile(experiment.folder / conditionsName, conditionsTable(design, measures).csv());
  writeTextFile(experiment.folder / coursesName, conditionsOverTime(design, frames).csv());
}

}  // namespace

std::set<std::string> claimedTablesIn(const Path& folder) {
  if (std::error_code ignored; !std::filesystem::exists(folder / markerName, ignored)) return {};
  // The first batches wrote these without listing them.
  std::set<std::string> names{cellTableName, "cells-frames.csv", "cells-tracks.csv", summaryName};
  const Json marker = parseJson(readTextFile(folder / markerName, "batch's marker", maxMetadataBytes));
  for (const Json& name : marker.value("tables", Json::array()))
    if (name.is_string()) names.insert(Path(name.get<std::string>()).filename().string());
  return names;
}

void refuseToReplaceConditions(const Experiment& experiment, const Path& file) {
  for (const std::string& name : tablesOf(experiment))
    if (name != layoutName && resolved(experiment.folder / name) == resolved(file))
      throw InputError(
          fmt::format("The batch writes its own {}. Give your conditions another name or place.", inQuotes(file)));
}

void claimBatchFolder(const Experiment& experiment) {
  const std::set<std::string> claimed = claimedTablesIn(experiment.folder);
  std::set<std::string> names = tablesOf(experiment);
  for (const std::string& name : names)
    if (std::error_code ignored; !claimed.contains(name) && std::filesystem::exists(experiment.folder / name, ignored))
      throw IoError(
          fmt::format("{} exists, and no batch wrote it. Choose another folder.", inQuotes(experiment.folder / name)));
  names.insert(claimed.begin(), claimed.end());
  if (names == claimed) return;
  makeFolder(experiment.folder);
  writeTextFile(experiment.folder / markerName, jsonText({{"version", batchRecordVersion}, {"tables", names}}) + "\n");
}

std::vector<std::size_t> combineTables(const Experiment& experiment, const std::vector<Field>& fields,
                                       const std::stop_token& stop) {
  const Layout layout = layoutOf(experiment.conditions, sitesOf(fields));
  Records records;
  std::vector<std::size_t> missing;
  for (const Field& field : fields) {
    throwIfStopped(stop);
    if (!records.emplace_back(currentRecordOf(experiment, field))) missing.push_back(records.size() - 1);
  }
  // Most likely the line was mistyped, and the tables that are there are still wanted.
  if (missing.size() == fields.size()) return missing;
  // A table that only an earlier recipe had gets no part, and so is removed.
  for (const std::string& name : claimedTablesIn(experiment.folder))
    if (name != summaryName && (name != layoutName || experiment.conditions.empty()))
      joinTables(experiment.folder / name, fields, layout, records, stop);
  writeSummary(experiment.folder / summaryName, fields, layout, records);
  if (!experiment.conditions.empty()) writeConditionTables(experiment, fields, layout, records);
  return missing;
}

Table readFrameTable(const Experiment& experiment, const Field& field) {
  const Path path = TableNames(experiment.folder / field.name / cellTableName, field.recipe).stages.front().frames;
  if (!std::filesystem::exists(path)) return {};
  TableReader reader(path);
  Table table{reader.columns(), {}};
  for (Words row; reader.next(row);)
    for (std::size_t index = 0; index < table.columns.size(); ++index)
      table.values.push_back(parseNumber(row.at(index)).value_or(NAN));
  return table;
}

}  // namespace cellreel
