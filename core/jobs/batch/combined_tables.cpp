#include "core/jobs/batch/combined_tables.hpp"

#include <fmt/format.h>

#include <fstream>

#include "core/base/text.hpp"
#include "core/jobs/batch/result_folder.hpp"
#include "core/jobs/export/table_files.hpp"

namespace cellreel {
namespace {

using Words = std::vector<std::string>;

/// Reads a field's table. Its fields stay as they are written, so a column that is named after a stage keeps its
/// quotes.
class TableReader {
 public:
  explicit TableReader(const Path& path) : stream_(path) {
    if (!next(columns_)) throw IoError(fmt::format("Cannot read {}.", inQuotes(path)));
  }

  const Words& columns() const { return columns_; }

  bool next(Words& row) {
    std::string line;
    if (!std::getline(stream_, line)) return false;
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
  JoinedTable(const Path& path, const std::vector<Words>& headers)
      : path_(path), file_(path, true), stream_(file_.temporary(), std::ios::binary) {
    Words columns{"movie", "position", "position_name"};
    for (const Words& header : headers)
      for (const std::string& column : header)
        if (places_.emplace(column, columns.size()).second) columns.push_back(column);
    width_ = columns.size();
    stream_ << joined(columns, ",") << '\n';
  }

  void add(const Field& field, const Words& columns, const Words& values) {
    const auto position = field.movie.options.position;
    Words row{csvText(field.listed), position ? std::to_string(*position) : "", csvText(field.positionName)};
    row.resize(width_);
    for (std::size_t index = 0; index < columns.size(); ++index) row[places_.at(columns[index])] = values.at(index);
    stream_ << joined(row, ",") << '\n';
  }

  void commit() {
    stream_.close();
    requireWritten(stream_, path_);
    file_.commit();
  }

 private:
  Path path_;
  PendingFile file_;
  std::ofstream stream_;
  std::map<std::string, std::size_t> places_;
  std::size_t width_ = 0;
};

using Records = std::vector<std::optional<Json>>;

void joinTables(const Path& path, const std::vector<Field>& fields, const Records& records,
                const std::stop_token& stop) {
  std::vector<std::pair<const Field*, Path>> parts;
  std::vector<Words> headers;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    if (!records[index] || !records[index]->at("bytes").contains(path.filename().string())) continue;
    parts.emplace_back(&fields[index], path.parent_path() / fields[index].name / path.filename());
    headers.push_back(TableReader(parts.back().second).columns());
  }
  if (parts.empty()) {
    std::filesystem::remove(path);
    return;
  }
  JoinedTable table(path, headers);
  for (const auto& [field, part] : parts) {
    throwIfStopped(stop);
    TableReader reader(part);
    for (Words row; reader.next(row);) table.add(*field, reader.columns(), row);
  }
  table.commit();
}

std::string fieldOf(const Json& value) {
  if (value.is_string()) return csvText(value.get<std::string>());
  return value.is_number() ? fmt::format("{:.12g}", value.get<double>()) : "";
}

void writeSummary(const Path& path, const std::vector<Field>& fields, const Records& records) {
  std::vector<Words> headers;
  std::vector<Words> rows;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    Words& header = headers.emplace_back(Words{"status", "folder"});
    Words& row = rows.emplace_back(Words{records[index] ? "done" : "failed", csvText(fields[index].name)});
    if (!records[index]) continue;
    for (const char* group : {"summary", "derived", "fits"}) {
      const Json values = records[index]->value(group, Json());
      for (const auto& [name, value] : values.items()) {
        header.push_back(csvText(name));
        row.push_back(fieldOf(value));
      }
    }
  }
  JoinedTable table(path, headers);
  for (std::size_t index = 0; index < fields.size(); ++index) table.add(fields[index], headers[index], rows[index]);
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
constexpr const char* summaryName = "summary.csv";

/// The names of the joined tables that this recipe has.
std::set<std::string> joinedTablesOf(const Recipe& recipe) {
  std::set<std::string> names;
  for (const Path& table : TableNames(cellTableName, recipe).all()) names.insert(table.string());
  return names;
}

/// Those that batches have written into the folder.
std::set<std::string> claimedTablesIn(const Path& folder) {
  if (std::error_code ignored; !std::filesystem::exists(folder / markerName, ignored)) return {};
  std::set<std::string> names = joinedTablesOf({});
  names.insert(summaryName);
  const Json marker = parseJson(readTextFile(folder / markerName, "batch's marker", maxMetadataBytes));
  for (const Json& name : marker.value("tables", Json::array()))
    if (name.is_string()) names.insert(Path(name.get<std::string>()).filename().string());
  return names;
}

}  // namespace

void claimBatchFolder(const Experiment& experiment) {
  const std::set<std::string> claimed = claimedTablesIn(experiment.folder);
  std::set<std::string> names = joinedTablesOf(experiment.recipe);
  names.insert(summaryName);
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
    if (name != summaryName) joinTables(experiment.folder / name, fields, records, stop);
  writeSummary(experiment.folder / summaryName, fields, records);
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
