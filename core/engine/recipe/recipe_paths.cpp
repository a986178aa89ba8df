#include "core/engine/recipe/recipe_paths.hpp"

namespace cellreel {
namespace {

Recipe withPaths(Recipe recipe, const std::function<Path(const Path&, const Parameter&)>& change) {
  for (Stage& stage : recipe.stages)
    for (const Parameter& parameter : stage.type->parameters) {
      if (!parameter.namesOne(ParameterType::File, stage.arguments)) continue;
      if (const std::string path = stage.arguments.text(parameter.name); !path.starts_with("{movie}"))
        stage.arguments.values[parameter.name] = change(path, parameter).string();
    }
  return recipe;
}

/// Returns the copy's name, which is numbered if another file has it.
Path copyInto(const Path& folder, const Path& file) {
  const std::string bytes = readTextFile(file, "model", maxMetadataBytes);
  Path name = file.filename();
  for (int number = 2; std::filesystem::exists(folder / name); ++number) {
    if (std::error_code ignored; std::filesystem::file_size(folder / name, ignored) == bytes.size() &&
                                 readTextFile(folder / name, "model", maxMetadataBytes) == bytes)
      return name;
    name = fmt::format("{}-{}{}", file.stem().string(), number, file.extension().string());
  }
  writeTextFile(folder / name, bytes);
  return name;
}

}  // namespace

Recipe withFullPaths(Recipe recipe) {
  return withPaths(std::move(recipe),
                   [](const Path& path, const Parameter& /*parameter*/) { return plainFullPath(path); });
}

Recipe withPathsAsRead(Recipe recipe, const Path& storedIn) {
  return withPaths(std::move(recipe), [&](const Path& path, const Parameter& /*parameter*/) {
    return pathFrom(storedIn.parent_path(), path);
  });
}

Recipe withPathsToStore(Recipe recipe, const Path& storedIn) {
  const Path folder = plainFullPath(storedIn).parent_path();
  return withPaths(std::move(recipe), [&](const Path& path, const Parameter& parameter) {
    Path relative = plainFullPath(path).lexically_relative(folder);
    if (relative.empty() || *relative.begin() == "..") {
      if (!parameter.travels || !isFile(path)) return plainFullPath(path);
      relative = copyInto(folder, path);
    }
    // The dot keeps a file's name from passing for a word of its parameter.
    return Path("./" + relative.generic_string());
  });
}

Recipe withModelsOf(const Recipe& earlier, Recipe recipe) {
  for (Stage& stage : recipe.stages)
    for (const Parameter& parameter : stage.type->parameters) {
      if (!parameter.travels || parameter.namesOne(ParameterType::File, stage.arguments)) continue;
      // One for nuclei must not go to the stage that finds whole cells.
      const bool alone = std::ranges::count(recipe.stages, stage.type, &Stage::type) == 1;
      for (const Stage& taught : earlier.stages)
        if (taught.type == stage.type && (alone || taught.id == stage.id) &&
            parameter.namesOne(ParameterType::File, taught.arguments))
          stage.arguments.values[parameter.name] = taught.arguments.values.at(parameter.name);
    }
  return recipe;
}

std::vector<Path> filesReadBy(const Stage& stage, const MovieInfo& movie) {
  std::vector<Path> files;
  for (const Parameter& parameter : stage.type->parameters)
    if (stage.enabled && parameter.namesOne(ParameterType::File, stage.arguments))
      files.push_back(pathFor(stage.arguments.text(parameter.name), movie));
  return files;
}

std::vector<Path> filesReadBy(const Recipe& recipe, const MovieInfo& movie) {
  std::vector<Path> files;
  for (const Stage& stage : recipe.stages) std::ranges::copy(filesReadBy(stage, movie), std::back_inserter(files));
  return files;
}

FileStamps stampsOfFilesRead(const Recipe& recipe, const MovieInfo& movie) {
  FileStamps stamps;
  for (const Path& file : filesReadBy(recipe, movie)) stamps[file] = stampsOf({&file, 1});
  return stamps;
}

bool anyRewritten(const FileStamps& before, const FileStamps& now) {
  return std::ranges::any_of(
      now, [&](const auto& file) { return before.contains(file.first) && before.at(file.first) != file.second; });
}

}  // namespace cellreel
