#include "core/jobs/export/result_recipe.hpp"

#include "core/formats/provenance.hpp"

namespace cellreel {
namespace {

bool isResult(const Path& path) {
  if (!isThere(path)) return false;
  return std::filesystem::is_directory(path) || path.filename().string().ends_with(provenanceEntry) ||
         std::ranges::count(std::array{".tif", ".tiff", ".png", ".zip"}, extensionOf(path)) > 0;
}

}  // namespace

Recipe loadRecipeOrResult(const std::string& nameOrPath) {
  const bool builtIn = std::ranges::count(builtInRecipes(), nameOrPath, &Recipe::name) > 0;
  return !builtIn && isResult(nameOrPath) ? parseRecipe(readProvenance(nameOrPath), nameOrPath)
                                          : loadRecipe(nameOrPath);
}

}  // namespace cellreel
