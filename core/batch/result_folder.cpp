#include "core/batch/result_folder.hpp"

#include <fmt/format.h>

#include "core/export/table_files.hpp"
#include "core/measure/summary.hpp"
#include "core/movie/binary_file.hpp"
#include "core/recipe/chain_check.hpp"
#include "core/recipe/recipe_file.hpp"

namespace cellreel {
namespace {

constexpr const char* recordName = "record.json";
constexpr const char* seriesName = "series.csv";
constexpr std::string_view framesStem = "result";

/// The file itself, or all within the folder.
std::set<Path> filesUnder(const Path& path) {
  if (!std::filesystem::is_directory(path)) return {path};
  std::set<Path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path))
    if (entry.is_regular_file()) files.insert(entry.path());
  return files;
}

/// Reading the pixels of an experiment again would take about as long as computing it, so sizes and dates stand in.
Json fingerprintOf(MovieChoice movie, const MovieInfo& info) {
  std::string stamps;
  for (const Path& part : info.files)
    for (const Path& file : filesUnder(part)) {
      std::error_code absent;
      stamps += fmt::format("{} {} {}\n", file.filename().string(), std::filesystem::file_size(file, absent),
                            std::filesystem::last_write_time(file, absent).time_since_epoch().count());
    }
  movie.location = resolvedLocation(movie.location);
  Json json = toJson(movie);
  json["stamp"] = checksumOf(stamps);
  return json;
}

Recipe withMarkup(Recipe recipe, const Markup& markup) {
  recipe.markup = markup;
  return recipe;
}

Source sourceOfField(const Field& field, const Selection& selection) {
  if (!field.failure.empty()) throw InputError(field.failure);
  return Source(openMovie(field.movie.location, field.movie.options), selection);
}

bool isResultName(const Path& name) {
  const auto namesFrames = [&](std::string_view ending) { return name == std::string(framesStem).append(ending); };
  return std::ranges::any_of(batchEndings, namesFrames) || name == seriesName ||
         std::ranges::count(TableFiles::namesFor(cellTableName), name) > 0;
}

}  // namespace

ResultFolder::ResultFolder(const Experiment& experiment, const Field& field)
    : experiment_(experiment),
      field_(field),
      path_(experiment.folder / field.name),
      source_(sourceOfField(field, experiment.recipe.selection)) {
  origin_ = {{"program", "Cellreel " CELLREEL_VERSION},
             {"movie", fingerprintOf(field.movie, source_.info())},
             {"recipe", toJson(withMarkup(experiment.recipe, field.markup))},
             {"format", experiment.ending}};
  if (experiment.fit) origin_["fit"] = {experiment.fit->first, experiment.fit->last};
  if (const auto& ruler = experiment.ruler) {
    origin_["frozen_from"] = fingerprintOf(*ruler, openMovie(ruler->location, ruler->options)->info());
    origin_["frozen_from"]["markup"] = toJson(experiment.recipe.markup);
  }
}

std::map<std::string, std::uintmax_t> ResultFolder::ownFiles() const {
  std::map<std::string, std::uintmax_t> sizes;
  for (const auto& entry : std::filesystem::directory_iterator(path_))
    if (isResultName(entry.path().filename()))
      for (const Path& file : filesUnder(entry.path()))
        sizes[entry.path().filename().string()] += std::filesystem::file_size(file);
  return sizes;
}

std::optional<Json> ResultFolder::currentRecord() const {
  try {
    const Json record = parseJson(readTextFile(path_ / recordName, "record", maxMetadataBytes));
    const auto sizes = ownFiles();
    for (const auto& [name, bytes] : record.at("bytes").items())
      if (!sizes.contains(name) || bytes != sizes.at(name)) return {};
    return jsonText(record.at("made_from")) == jsonText(origin_) ? std::optional(record) : std::nullopt;
  } catch (const std::exception&) {
    return {};  // without a sound record, the work is done again
  }
}

std::vector<std::string> ResultFolder::compute(Engine& engine, const Recipe& recipe, const Progress& progress,
                                               const std::stop_token& stop) const {
  ExportRequest request{source_, withMarkup(recipe, field_.markup), {}, {}, true};
  std::set<Path> written;
  if (!experiment_.ending.empty())
    written.insert(request.path = path_ / (std::string(framesStem) + experiment_.ending));
  if (kindAfter(recipe, static_cast<int>(recipe.stages.size())) != Kind::Grey) {
    request.table = path_ / cellTableName;
    const auto tables = TableFiles::namesFor(request.table);
    written.insert(tables.begin(), tables.end() - (recipe.has(trackType) ? 0 : 1));
  }
  refuseToReplace(source_.info(), path_ / recordName);
  makeFolder(path_);
  std::filesystem::remove(path_ / recordName);
  for (const auto& entry : std::filesystem::directory_iterator(path_))
    if (isPending(entry.path())) std::filesystem::remove_all(entry.path());

  const ExportReport report = exportMovie(engine, request, progress, stop);
  if (report.series.columns.size() > 1) writeTextFile(*written.insert(path_ / seriesName).first, report.series.csv());
  Json sizes = Json::object();
  for (const auto& [name, bytes] : ownFiles())
    if (written.contains(path_ / name))
      sizes[name] = bytes;
    else
      std::filesystem::remove_all(path_ / name);  // an earlier recipe's, which would pass for this one's
  const Json summary =
      request.table.empty()
          ? Json()
          : summarise(report.measured, experiment_.fit.value_or(FrameRange{0, source_.frameCount() - 1}));
  writeTextFile(path_ / recordName, jsonText({{"version", batchRecordVersion},
                                              {"made_from", origin_},
                                              {"backend", nameOf(engine.kind())},
                                              {"recipe_used", toJson(request.recipe)},
                                              {"derived", report.derived},
                                              {"frames", report.frames},
                                              {"summary", summary},
                                              {"notices", report.notices},
                                              {"bytes", sizes}}) +
                                        "\n");
  return report.notices;
}

}  // namespace cellreel
