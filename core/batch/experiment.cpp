#include "core/batch/experiment.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include "core/movie/demo/demo.hpp"

namespace cellreel {
namespace {

std::string folderNameOf(const std::string& resolved) {
  constexpr std::size_t longestStem = 200;  // file names have 255 bytes
  std::string stem = Path(resolved).stem().string();
  std::ranges::replace_if(stem, [](char c) { return std::string_view(":#%").find(c) != std::string_view::npos; }, '-');
  return fmt::format("{}-{}", stem.size() <= longestStem ? stem : "movie", checksumOf(resolved));
}

std::vector<Field> positionsOf(Field field) {
  const bool project = extensionOf(field.listed) == projectExtension;
  if (project) {
    const Project stored = loadProject(field.listed);
    field.movie = stored.movie;
    field.markup = stored.recipe.markup;
  }
  const MovieInfo info = openMovie(field.movie.location, field.movie.options)->info();
  const bool all = !project && !field.movie.options.position;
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

std::string resolvedLocation(const std::string& location) {
  if (isDemoName(location)) return location;
  std::error_code error;
  const Path resolved = std::filesystem::weakly_canonical(std::filesystem::absolute(location, error), error);
  return error ? location : (resolved / "").parent_path().string();
}

std::vector<Field> fieldsOf(const Experiment& experiment, const std::stop_token& stop) {
  std::vector<Field> fields;
  std::set<std::string> seen;
  for (const std::string& listed : experiment.movies) {
    throwIfStopped(stop);
    const std::string resolved = resolvedLocation(listed);
    if (!seen.insert(resolved).second) continue;
    Field whole{
        listed, {listed, experiment.options}, {}, {}, folderNameOf(resolved), static_cast<int>(seen.size()) - 1, {},
        listed};
    try {
      std::ranges::move(positionsOf(whole), std::back_inserter(fields));
    } catch (const std::exception& error) {
      whole.failure = error.what();
      fields.push_back(whole);
    }
  }
  return fields;
}

}  // namespace cellreel
