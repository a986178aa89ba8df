#include "core/jobs/batch/batch_folder.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/engine/recipe/recipe_paths.hpp"
#include "core/jobs/export/table_files.hpp"

namespace cellreel {
namespace {

std::set<std::string> tablesOf(const Experiment& experiment) {
  std::set<std::string> names{summaryName};
  for (const Path& table : TableNames(cellTableName, experiment.recipe).all()) names.insert(table.string());
  if (!experiment.conditions.empty()) names.insert({layoutName, conditionsName, coursesName});
  return names;
}

}  // namespace

std::string whatTheBatchReplaces(const Experiment& experiment) {
  if (!isThere(experiment.folder / summaryName)) return {};
  std::set<std::string> listed;
  for (const std::string& movie : experiment.movies) listed.insert(resolvedLocation(movie));
  std::set<std::string> others;
  bool otherRecipe = false;
  const std::vector<Stage> stages = withFullPaths(experiment.recipe).stages;
  for (const BatchIndex::Entry& entry : entriesOfBatch(experiment.folder, BatchIndex::read(experiment.folder))) {
    if (entry.origin.empty()) continue;
    if (!listed.contains(resolvedLocation(entry.site.movie))) others.insert(entry.site.stem());
    const Json record = otherRecipe ? Json() : readRecord(experiment.folder / entry.folder);
    if (!record.is_null())
      otherRecipe = recipeFromJson(record.at("made_from").value("recipe", Json())).stages != stages;
  }
  if (!others.empty())
    return fmt::format("The folder has the tables of other movies: {}.", someOf({others.begin(), others.end()}));
  return otherRecipe ? "The folder has the results of another recipe." : "";
}

void refuseToReplaceConditions(const Experiment& experiment, const Path& file) {
  for (const std::string& name : tablesOf(experiment))
    if (name != layoutName && resolved(experiment.folder / name) == resolved(file))
      throw InputError(
          fmt::format("The batch writes its own {}. Give your conditions another name or place.", inQuotes(file)));
}

void claimBatchFolder(const Experiment& experiment) {
  BatchIndex index = BatchIndex::read(experiment.folder);
  const std::size_t claimed = index.tables.size();
  for (const std::string& name : tablesOf(experiment))
    if (index.tables.insert(name).second && isThere(experiment.folder / name))
      throw IoError(
          fmt::format("{} exists, and no batch wrote it. Choose another folder.", inQuotes(experiment.folder / name)));
  if (index.tables.size() == claimed) return;
  makeFolder(experiment.folder);
  index.write(experiment.folder);
}

}  // namespace cellreel
