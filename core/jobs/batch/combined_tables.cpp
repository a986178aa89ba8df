#include "core/jobs/batch/combined_tables.hpp"

#include <fmt/format.h>

#include <fstream>

#include "core/base/text.hpp"
#include "core/engine/recipe/chain_check.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/engine/recipe/recipe_paths.hpp"
#include "core/jobs/batch/result_folder.hpp"
#include "core/jobs/export/table_files.hpp"
#include "core/results/report/condition_tables.hpp"

namespace cellreel {
namespace {

/// As the table's first row has them.
Words headingsOf(std::istream& table) {
  Words headings;
  CsvReader(table).next(headings);
  for (std::string& heading : headings) heading = csvText(withoutGuard(heading));
  return headings;
}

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
                                csvText(site.place.name)},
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
    std::ifstream part(parts.back().second, std::ios::binary);
    if (headers.emplace_back(headingsOf(part)).empty())
      throw IoError(fmt::format("Cannot read {}.", inQuotes(parts.back().second)));
  }
  if (parts.empty()) {
    std::filesystem::remove(path);
    return;
  }
  JoinedTable table(path, layout, headers);
  for (const auto& [field, part] : parts) {
    throwIfStopped(stop);
    std::ifstream stream(part, std::ios::binary);
    table.startField(field, headingsOf(stream));
    for (std::string line; table.hasSameColumns() && std::getline(stream, line);) table.addAsItIs(line);
    CsvReader reader(stream);
    for (Words row; reader.next(row);) table.add(row);
  }
  table.commit();
}

std::string fieldOf(const Json& value) {
  if (value.is_string()) return csvText(value.get<std::string>());
  return value.is_number() ? numberText(value.get<double>()) : "";
}

void writeSummary(const Path& path, const std::vector<Field>& fields, const Layout& layout, const Records& records) {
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

/// Those of all positions, for whoever keeps only the joined tables.
void joinColumns(const Experiment& experiment, const std::vector<Field>& fields, const Records& records) {
  if (!givesTables(experiment.recipe)) return;
  for (const TableNames::OfStage& stage : TableNames(cellTableName, experiment.recipe).stages) {
    StoredColumns all;
    for (std::size_t index = 0; index < fields.size(); ++index)
      if (records[index]) all.add(StoredColumns::readBeside(experiment.folder / fields[index].name / stage.cells));
    writeTextFile(StoredColumns::pathBeside(experiment.folder / stage.cells), all.json());
  }
}

void writeConditionTables(const Experiment& experiment, const std::stop_token& stop) {
  ReportOptions options;
  options.everyMeasure = true;
  const Study study(experiment.folder, options, stop);
  writeTextFile(experiment.folder / conditionsName, conditionsTable(study).csv());
  writeTextFile(experiment.folder / coursesName, conditionsOverTime(study).csv());
}

}  // namespace

std::string whatTheBatchReplaces(const Experiment& experiment) {
  if (std::error_code ignored; !std::filesystem::exists(experiment.folder / summaryName, ignored)) return {};
  std::set<std::string> listed;
  for (const std::string& movie : experiment.movies) listed.insert(resolvedLocation(movie));
  std::set<std::string> others;
  bool otherRecipe = false;
  const std::vector<Stage> stages = withFullPaths(experiment.recipe).stages;
  for (const BatchIndex::Entry& entry : entriesOfBatch(experiment.folder, BatchIndex::read(experiment.folder))) {
    if (entry.origin.empty()) continue;
    if (!listed.contains(resolvedLocation(entry.site.movie))) others.insert(entry.site.stem());
    const Json record = otherRecipe ? Json() : readRecord(experiment.folder / entry.folder);
    if (!record.is_null())
      otherRecipe = recipeFromJson(record.at("made_from").value("recipe", Json())).stages != stages;
  }
  if (!others.empty())
    return fmt::format("The folder has the tables of other movies: {}.", someOf({others.begin(), others.end()}));
  return otherRecipe ? "The folder has the results of another recipe." : "";
}

void refuseToReplaceConditions(const Experiment& experiment, const Path& file) {
  for (const std::string& name : tablesOf(experiment))
    if (name != layoutName && resolved(experiment.folder / name) == resolved(file))
      throw InputError(
          fmt::format("The batch writes its own {}. Give your conditions another name or place.", inQuotes(file)));
}

void claimBatchFolder(const Experiment& experiment) {
  BatchIndex index = BatchIndex::read(experiment.folder);
  const std::size_t claimed = index.tables.size();
  for (const std::string& name : tablesOf(experiment))
    if (std::error_code ignored;
        index.tables.insert(name).second && std::filesystem::exists(experiment.folder / name, ignored))
      throw IoError(
          fmt::format("{} exists, and no batch wrote it. Choose another folder.", inQuotes(experiment.folder / name)));
  if (index.tables.size() == claimed) return;
  makeFolder(experiment.folder);
  index.write(experiment.folder);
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
  BatchIndex index = BatchIndex::read(experiment.folder);
  for (const std::string& name : index.tables)
    if (name != summaryName && (name != layoutName || experiment.conditions.empty()))
      joinTables(experiment.folder / name, fields, layout, records, stop);
  writeSummary(experiment.folder / summaryName, fields, layout, records);
  joinColumns(experiment, fields, records);
  if (!experiment.conditions.empty()) writeTextFile(experiment.folder / layoutName, experiment.conditions.csv());
  index.entries.clear();
  bool anyCondition = false;
  for (std::size_t field = 0; field < fields.size(); ++field) {
    index.entries.push_back(
        {layout.sites[field], fields[field].name, records[field] ? checksumOfOrigin(*records[field]) : ""});
    anyCondition =
        anyCondition || (records[field] && !layout.values[field].empty() && !layout.values[field].front().empty());
  }
  index.write(experiment.folder);
  if (anyCondition && givesTables(experiment.recipe)) writeConditionTables(experiment, stop);
  return missing;
}

Table readFrameTable(const Experiment& experiment, const Field& field) {
  const TableNames::OfStage names =
      TableNames(experiment.folder / field.name / cellTableName, field.recipe).stages.front();
  return std::filesystem::exists(names.frames)
             ? StoredTable(names.frames).rows(StoredColumns::readBeside(names.cells).frames)
             : Table();
}

}  // namespace cellreel
