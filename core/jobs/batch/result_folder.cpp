#include "core/jobs/batch/result_folder.hpp"

#include "core/base/system/folder_lock.hpp"
#include "core/engine/plan_facts.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/engine/recipe/recipe_paths.hpp"
#include "core/jobs/export/refusals.hpp"
#include "core/jobs/export/table_files.hpp"
#include "core/results/rates.hpp"
#include "core/results/stored_columns.hpp"

namespace cellreel {
namespace {

Json fingerprintOf(MovieChoice movie, const std::string& stamp) {
  movie.location = resolvedLocation(movie.location);
  Json json = toJson(movie);
  json["stamp"] = stamp;
  return json;
}

std::uintmax_t bytesUnder(const Path& path) {
  std::uintmax_t bytes = 0;
  for (const Path& file : filesUnder(path)) bytes += std::filesystem::file_size(file);
  return bytes;
}

Source sourceOfPosition(const BatchPosition& position) {
  if (!position.failure.empty()) throw InputError(position.failure);
  // With a persistent identity, what was found to estimate its cells' size serves again.
  return Source(openMovie(position.movie.location, position.movie.options), position.recipe.selection,
                keyOf(resolvedLocation(position.movie.location), jsonText(toJson(position.movie), -1),
                      position.movie.options.asLabels));
}

}  // namespace

ResultFolder::ResultFolder(const Experiment& experiment, const BatchPosition& position)
    : experiment_(experiment),
      position_(position),
      path_(experiment.folder / position.name),
      source_(sourceOfPosition(position)) {
  origin_ = {{"program", "Cellreel " CELLREEL_VERSION},
             {"movie", fingerprintOf(position.movie, position.sharedStamp.empty() ? stampOfFiles(source_.info())
                                                                                  : position.sharedStamp)},
             {"recipe", toJson(withFullPaths(position.recipe))},
             {"format", experiment.ending}};
  for (const Path& read : filesReadBy(position.recipe, source_.info()))
    origin_["files"].push_back(checksumOf(stampsOf({&read, 1})));
  if (experiment.fit) origin_["fit"] = {experiment.fit->first, experiment.fit->last};
  if (const auto& ruler = experiment.ruler) {
    origin_["frozen_from"] = fingerprintOf(*ruler, stampOfFiles(openMovie(ruler->location, ruler->options)->info()));
    origin_["frozen_from"]["markup"] = toJson(experiment.recipe.markup);
    origin_["frozen_from"]["selection"] = {jsonOrNull(experiment.rulerSelection.channel),
                                           jsonOrNull(experiment.rulerSelection.z)};
  }
}

std::optional<Json> ResultFolder::currentRecord() const {
  const Json record = readRecord(path_);
  if (record.is_null() || jsonText(record.at("made_from")) != jsonText(origin_)) return {};
  for (const auto& [name, bytes] : record.at("bytes").items())
    if (!std::filesystem::exists(path_ / name) || bytes != bytesUnder(path_ / name)) return {};
  return std::optional(record);
}

std::vector<std::string> ResultFolder::compute(Engine& engine, const StagesInUse& inUse, const Progress& progress,
                                               const std::stop_token& stop) const {
  ExportRequest request{.source = source_, .recipe = position_.recipe, .overwrite = true};
  request.recipe.stages = inUse.stages;
  std::set<Path> written;
  if (!experiment_.ending.empty()) written.insert(request.path = path_ / ("result" + experiment_.ending));
  if (givesTables(request.recipe)) {
    request.table = path_ / cellTableName;
    request.fit = experiment_.fit;
    const TableNames names(request.table, request.recipe);
    for (const Path& table : names.written()) written.insert(table);
    for (const TableNames::OfStage& stage : names.stages) written.insert(StoredColumns::pathBeside(stage.cells));
  }
  requireFitWithin(experiment_.fit, source_.frameCount());
  refuseToReplace(source_.info(), path_ / recordName);
  makeFolder(path_);
  const FolderLock lock(path_);
  const Json earlier = readRecord(path_);
  // A run that fails leaves the earlier results whole.
  request.beforeCommit = [&] { std::filesystem::remove(path_ / recordName); };
  for (const auto& entry : std::filesystem::directory_iterator(path_))
    if (isPending(entry.path())) std::filesystem::remove_all(entry.path());

  ExportReport report = exportMovie(engine, request, progress, stop);
  report.derived.merge(derivedValues(position_.recipe, request.recipe));
  report.notices = report.notices + inUse.notices;
  if (report.series.columns.size() > 1) writeTextFile(*written.insert(path_ / "series.csv").first, report.series.csv());
  // An earlier recipe's files would pass for this one's.
  for (const auto& entry : std::filesystem::directory_iterator(path_))
    if (!earlier.is_null() && earlier.at("bytes").contains(entry.path().filename().string()) &&
        !written.contains(entry.path()))
      std::filesystem::remove_all(entry.path());
  Json sizes = Json::object();
  for (const Path& file : written) sizes[file.filename().string()] = bytesUnder(file);
  const RateSummary summary = report.rates(experiment_.fit);
  Json estimates = Json::object();
  for (const auto& [id, own] : inUse.estimates) estimates[id] = {own.diameter, own.cover, own.count};
  const Json record{{"version", batchRecordVersion},
                    {"made_from", origin_},
                    {"backend", nameOf(engine.kind())},
                    {"recipe_used", toJson(request.recipe)},
                    {"derived", report.derived},
                    {"estimates", estimates},
                    {"borrowed", inUse.borrowed},
                    {"models", report.models},
                    {"frames", report.frames},
                    {"summary", request.table.empty() ? Json() : summary.rates},
                    {"fits", summary.details},
                    {"notices", report.notices},
                    {"bytes", sizes}};
  writeTextFile(path_ / recordName, jsonText(record) + "\n");
  return report.notices;
}

std::map<std::string, SizeEstimate> estimatesInRecord(const Json& record) {
  std::map<std::string, SizeEstimate> estimates;
  for (const auto& [id, own] : record.at("estimates").items()) estimates[id] = {own.at(0), own.at(1), own.at(2)};
  return estimates;
}

}  // namespace cellreel
