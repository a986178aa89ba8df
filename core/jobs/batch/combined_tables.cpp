#include "core/jobs/batch/combined_tables.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/jobs/batch/batch_folder.hpp"
#include "core/jobs/batch/joined_table.hpp"
#include "core/jobs/batch/result_folder.hpp"
#include "core/jobs/export/table_files.hpp"
#include "core/results/report/condition_tables.hpp"

namespace cellreel {
namespace {

using Records = std::vector<std::optional<Json>>;

void joinTables(const Path& path, const std::vector<BatchPosition>& positions, const Layout& layout,
                const Records& records, const std::stop_token& stop) {
  std::vector<std::pair<std::size_t, Path>> parts;
  std::vector<Words> headers;
  for (std::size_t index = 0; index < positions.size(); ++index) {
    if (!records[index] || !records[index]->at("bytes").contains(path.filename().string())) continue;
    parts.emplace_back(index, path.parent_path() / positions[index].name / path.filename());
    std::ifstream part(parts.back().second, std::ios::binary);
    if (headers.emplace_back(headingsOf(part)).empty())
      throw IoError(fmt::format("Cannot read {}.", inQuotes(parts.back().second)));
  }
  if (parts.empty()) {
    std::filesystem::remove(path);
    return;
  }
  JoinedTable table(path, layout, headers);
  for (const auto& [position, part] : parts) {
    throwIfStopped(stop);
    table.add(position, part);
  }
  table.commit();
}

std::string fieldOf(const Json& value) {
  if (value.is_string()) return csvText(value.get<std::string>());
  return value.is_number() ? numberText(value.get<double>()) : "";
}

void writeSummary(const Path& path, const std::vector<BatchPosition>& positions, const Layout& layout,
                  const Records& records) {
  std::vector<Words> headers;
  std::vector<Words> rows;
  for (std::size_t index = 0; index < positions.size(); ++index) {
    Words& header = headers.emplace_back(Words{"status", "folder"});
    Words& row = rows.emplace_back(Words{records[index] ? "done" : "failed", csvText(positions[index].name)});
    if (!records[index]) continue;
    for (const char* group : {"summary", "derived", "fits"}) {
      const Json values = records[index]->value(group, Json());
      for (const auto& [name, value] : values.items()) {
        header.push_back(csvText(name));
        row.push_back(fieldOf(value));
      }
    }
  }
  JoinedTable table(path, layout, headers);
  for (std::size_t index = 0; index < positions.size(); ++index) table.add(index, headers[index], rows[index]);
  table.commit();
}

std::optional<Json> currentRecordOf(const Experiment& experiment, const BatchPosition& position) {
  try {
    return ResultFolder(experiment, position).currentRecord();
  } catch (const std::exception&) {
    return {};
  }
}

/// Those of all positions, for whoever keeps only the joined tables.
void joinColumns(const Experiment& experiment, const std::vector<BatchPosition>& positions, const Records& records) {
  if (!givesTables(experiment.recipe)) return;
  for (const TableNames::OfStage& stage : TableNames(cellTableName, experiment.recipe).stages) {
    StoredColumns all;
    for (std::size_t index = 0; index < positions.size(); ++index)
      if (records[index]) all.add(StoredColumns::readBeside(experiment.folder / positions[index].name / stage.cells));
    writeTextFile(StoredColumns::pathBeside(experiment.folder / stage.cells), all.json());
  }
}

void writeConditionTables(const Experiment& experiment, const std::stop_token& stop) {
  const Study study(StoredResults(experiment.folder), {.everyMeasure = true}, stop);
  writeTextFile(experiment.folder / conditionsName, conditionsTable(study).csv());
  writeTextFile(experiment.folder / coursesName, conditionsOverTime(study).csv());
}

}  // namespace

std::vector<std::size_t> combineTables(const Experiment& experiment, const std::vector<BatchPosition>& positions,
                                       const std::stop_token& stop) {
  const Layout layout = layoutOf(experiment.conditions, sitesOf(positions));
  Records records;
  std::vector<std::size_t> missing;
  for (const BatchPosition& position : positions) {
    throwIfStopped(stop);
    if (!records.emplace_back(currentRecordOf(experiment, position))) missing.push_back(records.size() - 1);
  }
  // Most likely the line was mistyped, and the tables that are there are still wanted.
  if (missing.size() == positions.size()) return missing;
  // A table that only an earlier recipe had gets no part, and so is removed.
  BatchIndex index = BatchIndex::read(experiment.folder);
  for (const std::string& name : index.tables)
    if (name != summaryName && (name != layoutName || experiment.conditions.empty()))
      joinTables(experiment.folder / name, positions, layout, records, stop);
  writeSummary(experiment.folder / summaryName, positions, layout, records);
  joinColumns(experiment, positions, records);
  if (!experiment.conditions.empty()) writeTextFile(experiment.folder / layoutName, experiment.conditions.csv());
  index.entries.clear();
  bool anyCondition = false;
  for (std::size_t position = 0; position < positions.size(); ++position) {
    index.entries.push_back({layout.sites[position], positions[position].name,
                             records[position] ? checksumOfOrigin(*records[position]) : ""});
    anyCondition = anyCondition ||
                   (records[position] && !layout.values[position].empty() && !layout.values[position].front().empty());
  }
  index.write(experiment.folder);
  if (anyCondition && givesTables(experiment.recipe)) writeConditionTables(experiment, stop);
  return missing;
}

Table readFrameTable(const Experiment& experiment, const BatchPosition& position) {
  const TableNames::OfStage names =
      TableNames(experiment.folder / position.name / cellTableName, position.recipe).stages.front();
  return std::filesystem::exists(names.frames)
             ? StoredTable(names.frames).rows(StoredColumns::readBeside(names.cells).frames)
             : Table();
}

}  // namespace cellreel
