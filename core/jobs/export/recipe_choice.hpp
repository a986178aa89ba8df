#pragma once

#include "core/engine/recipe/recipe.hpp"

namespace cellreel {

/// A recipe as a user names and changes it.
struct RecipeChoice {
  std::string recipe;
  std::vector<std::string> settings{};
  /// Labels made elsewhere, which go before the recipe.
  std::string labels{};
  bool allPixels = false;
  /// Tracks made elsewhere; see `withTracksFrom`.
  std::string tracks{};

  /// `otherwise` stands in where none is named.
  Recipe load(const std::optional<Recipe>& otherwise = {}) const;
};

/// It takes its links from a file, and its cells too unless it ends in some.
Recipe withTracksFrom(Recipe recipe, const std::string& path);

}  // namespace cellreel
