#pragma once

#include "core/base/files.hpp"
#include "core/base/json.hpp"
#include "core/engine/recipe/recipe.hpp"

namespace cellreel {

constexpr int recipeVersion = 2;
constexpr std::size_t maxRecipeBytes = std::size_t{1} << 20U;

Recipe recipeFromJson(const Json& json);
/// Spells out every parameter, so that a changed default cannot change a saved recipe.
Json toJson(const Recipe& recipe);
Json toJson(const Value& value);

const std::vector<Recipe>& builtInRecipes();

/// The JSON of a recipe, or of something that holds one. `origin` is the file that it came from, or empty.
Recipe parseRecipe(std::string_view text, const Path& origin);
/// A built-in name, the JSON itself, a recipe file or a project.
Recipe loadRecipe(const std::string& nameOrPath);
void saveRecipe(Recipe recipe, const Path& path);

/// `wanted` with the values that the user has changed in a built-in recipe, as far as both begin with the same stages.
Recipe withTuningOf(const Recipe& tuned, Recipe wanted);

}  // namespace cellreel
