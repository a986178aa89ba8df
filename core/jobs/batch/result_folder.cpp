#include "core/jobs/batch/result_folder.hpp"

#include <fmt/format.h>

#include "core/base/folder_lock.hpp"
#include "core/engine/recipe/chain_check.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/engine/recipe/recipe_paths.hpp"
#include "core/formats/binary_file.hpp"
#include "core/jobs/export/refusals.hpp"
#include "core/jobs/export/table_files.hpp"
#include "core/results/movie_tables.hpp"
#include "core/results/rates.hpp"

namespace cellreel {
namespace {

constexpr const char* recordName = "record.json";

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

Source sourceOfField(const Field& field) {
  if (!field.failure.empty()) throw InputError(field.failure);
  return Source(openMovie(field.movie.location, field.movie.options), field.recipe.selection);
}

}  // namespace

ResultFolder::ResultFolder(const Experiment& experiment, const Field& field)
    : experiment_(experiment), field_(field), path_(experiment.folder / field.name), source_(sourceOfField(field)) {
  origin_ = {{"program", "Cellreel " CELLREEL_VERSION},
             {"movie",
              fingerprintOf(field.movie, field.sharedStamp.empty() ? stampOfFiles(source_.info()) : field.sharedStamp)},
             {"recipe", toJson(withFullPaths(field.recipe))},
             {"format", experiment.ending}};
  for (const Path& read : filesReadBy(field.recipe, source_.info()))
    origin_["files"].push_back(checksumOf(stampsOf({&read, 1})));
  if (experiment.fit) origin_["fit"] = {experiment.fit->first, experiment.fit->last};
  if (const auto& ruler = experiment.ruler) {
    origin_["frozen_from"] = fingerprintOf(*ruler, stampOfFiles(openMovie(ruler->location, ruler->options)->info()));
    origin_["frozen_from"]["markup"] = toJson(experiment.recipe.markup);
    origin_["frozen_from"]["selection"] = {jsonOrNull(experiment.rulerSelection.channel),
                                           jsonOrNull(experiment.rulerSelection.z)};
  }
}

Json ResultFolder::storedRecord() const {
  try {
    Json record = parseJson(readTextFile(path_ / recordName, "record", maxMetadataBytes));
    // An earlier release spelt the same recipe differently.
    Json& recipe = record.at("made_from").at("recipe");
    recipe = toJson(recipeFromJson(recipe));
    return record.at("bytes").is_object() ? record : Json();
  } catch (const std::exception&) {
    return {};  // the work is then done again
  }
}

std::optional<Json> ResultFolder::currentRecord() const {
  const Json record = storedRecord();
  if (record.is_null() || jsonText(record.at("made_from")) != jsonText(origin_)) return {};
  for (const auto& [name, bytes] : record.at("bytes").items())
    if (!std::filesystem::exists(path_ / name) || bytes != bytesUnder(path_ / name)) return {};
  return std::optional(record);
}

std::vector<std::string> ResultFolder::compute(Engine& engine, const ChainInUse& chain, const Progress& progress,
                                               const std::stop_token& stop) const {
  ExportRequest request{source_, field_.recipe, {}, {}, true};
  request.recipe.stages = chain.stages;
  std::set<Path> written;
  if (!experiment_.ending.empty()) written.insert(request.path = path_ / ("result" + experiment_.ending));
  if (givesTables(request.recipe)) {
    request.table = path_ / cellTableName;
    for (const Path& table : TableNames(request.table, request.recipe).written()) written.insert(table);
  }
  requireFitWithin(experiment_.fit, source_.frameCount());
  refuseToReplace(source_.info(), path_ / recordName);
  makeFolder(path_);
  const FolderLock lock(path_);
  const Json earlier = storedRecord();
  std::filesystem::remove(path_ / recordName);
  for (const auto& entry : std::filesystem::directory_iterator(path_))
    if (isPending(entry.path())) std::filesystem::remove_all(entry.path());

  ExportReport report = exportMovie(engine, request, progress, stop);
  report.derived.merge(derivedValues(field_.recipe, request.recipe));
  std::ranges::copy(chain.notices, std::back_inserter(report.notices));
  if (report.series.columns.size() > 1) writeTextFile(*written.insert(path_ / "series.csv").first, report.series.csv());
  // An earlier recipe's files would pass for this one's.
  for (const auto& entry : std::filesystem::directory_iterator(path_))
    if (!earlier.is_null() && earlier.at("bytes").contains(entry.path().filename().string()) &&
        !written.contains(entry.path()))
      std::filesystem::remove_all(entry.path());
  Json sizes = Json::object();
  for (const Path& file : written) sizes[file.filename().string()] = bytesUnder(file);
  const RateSummary summary = report.rates(experiment_.fit);
  const Json record{{"version", batchRecordVersion},
                    {"made_from", origin_},
                    {"backend", nameOf(engine.kind())},
                    {"recipe_used", toJson(request.recipe)},
                    {"derived", report.derived},
                    {"models", report.models},
                    {"frames", report.frames},
                    {"summary", request.table.empty() ? Json() : summary.rates},
                    {"fits", summary.details},
                    {"notices", report.notices},
                    {"bytes", sizes}};
  writeTextFile(path_ / recordName, jsonText(record) + "\n");
  return report.notices;
}

}  // namespace cellreel
