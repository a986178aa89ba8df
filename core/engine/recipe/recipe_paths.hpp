#pragma once

#include "core/engine/recipe/recipe.hpp"

// The files that stages name. In a stored recipe, a relative path starts at the folder that the recipe lies in.
namespace cellreel {

Recipe withFullPaths(Recipe recipe);
Recipe withPathsAsRead(Recipe recipe, const Path& storedIn);
/// Files in or below the folder get relative paths, so that they can move with it. A file that `travels` is
/// copied there first.
Recipe withPathsToStore(Recipe recipe, const Path& storedIn);

/// Stages that have a built-in model take the one that was taught to a stage of their type in `earlier`.
Recipe withModelsOf(const Recipe& earlier, Recipe recipe);

/// For one movie.
std::vector<Path> filesReadBy(const Stage& stage, const MovieInfo& movie);
std::vector<Path> filesReadBy(const Recipe& recipe, const MovieInfo& movie);

using FileStamps = std::map<Path, std::string>;
FileStamps stampsOfFilesRead(const Recipe& recipe, const MovieInfo& movie);
/// Only files that both have count.
bool anyRewritten(const FileStamps& before, const FileStamps& now);

}  // namespace cellreel
