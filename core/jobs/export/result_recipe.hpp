#pragma once

#include "core/engine/recipe/recipe_file.hpp"

namespace cellreel {

/// Whatever `loadRecipe` takes, or an earlier export, which says how it was made.
Recipe loadRecipeOrResult(const std::string& nameOrPath);

}  // namespace cellreel
