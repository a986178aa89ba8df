#include "core/jobs/report/site_record.hpp"

#include "core/engine/recipe/recipe_file.hpp"

namespace cellreel {

Json recordFor(const Project& project, const Words& notices) {
  return {{"made_from", {{"program", "Cellreel " CELLREEL_VERSION}, {"movie", toJson(project.movie)}, {"format", ""}}},
          {"recipe_used", toJson(project.recipe)},
          {"notices", notices}};
}

std::optional<SiteRecord> recordOf(const Study& study, int site) {
  const Path& folder = study.results.siteFolders.at(site);
  if (folder.empty() && study.record.is_null()) return {};
  try {
    const Json json = folder.empty() ? study.record : readRecord(folder);
    const Json& origin = json.at("made_from");
    const auto ending = origin.at("format").get<std::string>();
    SiteRecord record;
    record.project.movie = movieFromJson(origin.at("movie"));
    record.project.recipe = recipeFromJson(json.at("recipe_used"));
    record.project.movie.options = optionsFor(record.project.recipe, record.project.movie.options);
    record.borrowed = !json.value("borrowed", Json()).empty();
    record.program = origin.at("program").get<std::string>();
    record.notices = json.at("notices").get<Words>();
    if (!ending.empty()) record.frames = folder / Path("result" + ending).filename();
    for (const Json& model : json.value("models", Json::object())) record.models.push_back(model);
    return record;
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace cellreel
