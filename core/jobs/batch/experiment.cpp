#include "core/jobs/batch/experiment.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include "core/base/text.hpp"
#include "core/formats/demo/demo.hpp"
#include "core/jobs/batch/combined_tables.hpp"

namespace cellreel {
namespace {

std::string folderNameOf(const std::string& place) {
  constexpr std::size_t longestStem = 200;  // file names have 255 bytes
  std::string stem = validUtf8(Path(place).stem().string());
  std::ranges::replace_if(stem, [](char c) { return std::string_view(":#%").find(c) != std::string_view::npos; }, '-');
  return fmt::format("{}-{}", stem.size() <= longestStem ? stem : "movie", checksumOf(place));
}

/// Nothing for a movie that `seen` holds already.
std::vector<Field> positionsOf(Field field, const Selection& chosen, std::set<std::string>& seen) {
  const bool project = extensionOf(field.listed) == projectExtension;
  const bool all = !project && !field.movie.options.position;
  field.recipe.markup = {};
  if (project) {
    const Project stored = overridden(loadProject(field.listed), field.movie.options);
    field.movie = stored.movie;
    field.recipe.markup = stored.recipe.markup;
    field.recipe.selection = stored.recipe.selection.orElse(field.recipe.selection);
  }
  field.recipe.selection = chosen.orElse(field.recipe.selection);
  if (all) field.movie.options.position = 0;
  const MovieInfo info = openMovie(field.movie.location, field.movie.options)->info();
  if (!project && !info.files.empty() &&
      !seen.insert(fmt::format("{} planes from {}", info.planeCount(), resolved(info.allFiles().front()).string()))
           .second)
    return {};
  if (info.filesOfAllPositions) field.sharedStamp = stampOfFiles(info);
  std::vector<Field> fields;
  for (int position = 0; position < info.positions; ++position) {
    if (!all && position != info.position) continue;
    Field& added = fields.emplace_back(field);
    added.movie.options.position = position;
    added.turn += position;
    if (info.positions == 1) continue;
    added.name += fmt::format("-p{}", position);
    if (!info.positionNames.empty()) added.positionName = info.positionNames[position];
    added.title += ", " + (added.positionName.empty() ? fmt::format("position {}", position) : added.positionName);
  }
  return fields;
}

}  // namespace

std::string checksumOf(std::string_view text) {
  return fmt::format("{:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
}

std::string stampOfFiles(const MovieInfo& info) {
  return checksumOf(stampsOf(info.filesOfAllPositions ? std::span(*info.filesOfAllPositions) : info.ownFiles()));
}

std::string resolvedLocation(const std::string& location) {
  return isDemoName(location) ? location : resolved(location).string();
}

std::vector<Field> fieldsOf(const Experiment& experiment, const std::stop_token& stop) {
  std::vector<Field> fields;
  std::set<std::string> seen;
  for (int turn = 0; const std::string& listed : experiment.movies) {
    throwIfStopped(stop);
    const std::string place = resolvedLocation(listed);
    if (!seen.insert(place).second) continue;
    Field whole{listed, {listed, experiment.options}, {}, experiment.recipe, folderNameOf(place), turn++, {}, listed};
    try {
      std::ranges::move(positionsOf(whole, experiment.selection, seen), std::back_inserter(fields));
    } catch (const std::exception& error) {
      whole.failure = error.what();
      fields.push_back(whole);
    }
  }
  return fields;
}

std::vector<Site> sitesOf(const std::vector<Field>& fields) {
  std::vector<Site> sites;
  sites.reserve(fields.size());
  for (const Field& field : fields) sites.push_back({field.listed, field.movie.options.position, field.positionName});
  return sites;
}

Conditions knownConditions(const Experiment& experiment) {
  if (!experiment.folder.empty() && claimedTablesIn(experiment.folder).contains(layoutName))
    if (std::error_code ignored; std::filesystem::exists(experiment.folder / layoutName, ignored))
      return readConditions(experiment.folder / layoutName);
  return experiment.movies == Words{std::string(plateDemoName)} ? parseConditions(plateDemoConditions()) : Conditions();
}

}  // namespace cellreel
