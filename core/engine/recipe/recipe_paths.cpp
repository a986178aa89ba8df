#include "core/engine/recipe/recipe_paths.hpp"

namespace cellreel {
namespace {

Recipe withPaths(Recipe recipe, const std::function<Path(const Path&)>& change) {
  for (Stage& stage : recipe.stages)
    for (const Parameter& parameter : stage.type->parameters) {
      if (!parameter.namesOne(ParameterType::File, stage.arguments)) continue;
      if (const std::string path = stage.arguments.text(parameter.name); !path.starts_with("{movie}"))
        stage.arguments.values[parameter.name] = change(path).string();
    }
  return recipe;
}

Path fullPathOf(const Path& path) {
  return std::filesystem::absolute(path).lexically_normal();
}

}  // namespace

Recipe withFullPaths(Recipe recipe) {
  return withPaths(std::move(recipe), fullPathOf);
}

Recipe withPathsAsRead(Recipe recipe, const Path& storedIn) {
  return withPaths(std::move(recipe), [&](const Path& path) { return fullPathOf(storedIn.parent_path() / path); });
}

Recipe withPathsToStore(Recipe recipe, const Path& storedIn) {
  return withPaths(std::move(recipe), [folder = fullPathOf(storedIn).parent_path()](const Path& path) {
    const Path relative = fullPathOf(path).lexically_relative(folder);
    // The dot keeps a file's name from passing for a word of its parameter.
    return relative.empty() || *relative.begin() == ".." ? fullPathOf(path) : "." / relative;
  });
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

}  // namespace cellreel
