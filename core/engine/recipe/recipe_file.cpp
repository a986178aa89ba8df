#include "core/engine/recipe/recipe_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/engine/recipe/recipe_paths.hpp"

namespace cellreel {
namespace {

std::string plainText(const Json& json) {
  return json.is_string() ? json.get<std::string>() : json.dump();
}

bool flagIn(const Json& json, const std::string& name) {
  if (!json.is_boolean()) throw InputError(fmt::format("{} must be true or false, not {}.", name, json.dump()));
  return json.get<bool>();
}

/// A grid may also be written as an array of rows.
Value valueOf(const Json& json) {
  if (!json.is_array() || !std::all_of(json.begin(), json.end(), [](const Json& row) { return row.is_array(); }))
    return plainText(json);
  std::string text;
  for (const Json& row : json) {
    for (const Json& cell : row) text += plainText(cell) + " ";
    text += "/ ";
  }
  return text;
}

void addStage(Recipe& recipe, const Json& json) {
  const std::size_t number = recipe.stages.size() + 1;
  if (!json.is_object() || !json.contains("type"))
    throw InputError(fmt::format(R"(Stage {} needs a type, as in {{"type": "median"}}.)", number));
  Stage stage = recipe.makeStage(plainText(json.at("type")));
  if (json.contains("id")) {
    stage.id = trimmed(plainText(json.at("id")));
    if (stage.id.empty() || stage.id == sourceId || stage.id.find('=') != std::string::npos)
      throw InputError(fmt::format("Stage {} cannot have the id '{}'.", number, stage.id));
    if (recipe.indexOf(stage.id)) throw InputError(fmt::format("Two stages have the id '{}'.", stage.id));
  }
  for (const auto& [key, value] : json.items()) {
    if (key == "enabled") {
      stage.enabled = flagIn(value, stage.id + ".enabled");
    } else if (key != "type" && key != "id") {
      stage.set(key, valueOf(value));
    }
  }
  recipe.stages.push_back(std::move(stage));
}

/// One id may stand without the list's brackets.
std::vector<std::string> idsIn(const Recipe& recipe, const Json& json, const char* part) {
  std::vector<std::string> ids;
  for (const Json& entry : json.value(part, Json::array())) {
    const std::string id(trimmed(plainText(entry)));
    if (!recipe.indexOf(id)) throw InputError(fmt::format("Its {} names '{}', which is no stage's id.", part, id));
    if (std::ranges::count(ids, id) > 0) throw InputError(fmt::format("Its {} names '{}' twice.", part, id));
    ids.push_back(id);
  }
  return ids;
}

}  // namespace

Recipe recipeFromJson(const Json& json) {
  if (json.is_object()) requireVersion(json, recipeVersion);
  if (!json.is_object() || !json.contains("stages") || !json.at("stages").is_array())
    throw InputError(R"(It needs a list of stages, as in {"version": 2, "stages": []}.)");
  if (json.at("stages").size() > maxStages) throw InputError(fmt::format("It has more than {} stages.", maxStages));
  Recipe recipe;
  for (const auto& [key, value] : json.items()) {
    if (key == "name")
      recipe.name = plainText(value);
    else if (key == "help")
      recipe.help = plainText(value);
    else if (key == "answer")
      recipe.answer = answerFromJson(value);
    else if (key == "channel")
      recipe.selection.channel = parseChannel(plainText(value));
    else if (key == "z")
      recipe.selection.z = parseZ(plainText(value));
    else if (key == "all_pixels")
      recipe.allPixels = flagIn(value, key);
    else if (key == "markup")
      recipe.markup = markupFromJson(value);
    else if (key != "version" && key != "stages" && key != "measure" && key != "intensities")
      throw InputError(fmt::format(
          "'{}' is not a part of a recipe. The parts are: version, name, help, answer, channel, z, all_pixels, stages, "
          "measure, intensities, markup.",
          key));
  }
  for (const Json& stage : json.at("stages")) addStage(recipe, stage);
  recipe.measure = idsIn(recipe, json, "measure");
  recipe.intensities = idsIn(recipe, json, "intensities");
  return recipe;
}

Json toJson(const Value& value) {
  const auto* number = std::get_if<double>(&value);
  if (number != nullptr && *number == std::round(*number) && std::abs(*number) < 1e15) return static_cast<i64>(*number);
  return std::visit([](const auto& held) { return Json(held); }, value);
}

Json toJson(const Recipe& recipe) {
  Json json{{"version", recipeVersion}};
  if (!recipe.name.empty()) json["name"] = recipe.name;
  if (!recipe.help.empty()) json["help"] = recipe.help;
  if (recipe.answer != Answer()) json["answer"] = toJson(recipe.answer);
  if (const auto channel = recipe.selection.channel)
    json["channel"] = *channel >= 0 ? Json(*channel) : Json(channelText(*channel));
  if (const auto z = recipe.selection.z) json["z"] = *z >= 0 ? Json(*z) : Json(zText(*z));
  if (recipe.allPixels) json["all_pixels"] = true;
  json["stages"] = Json::array();
  for (const Stage& stage : recipe.stages) {
    Json entry{{"type", stage.type->name}, {"id", stage.id}};
    if (!stage.enabled) entry["enabled"] = false;
    if (!stage.input.empty()) entry[inputPort] = stage.input;
    for (const Parameter& parameter : stage.type->parameters)
      entry[parameter.name] = toJson(stage.arguments.values.at(parameter.name));
    json["stages"].push_back(entry);
  }
  if (!recipe.measure.empty()) json["measure"] = recipe.measure;
  if (!recipe.intensities.empty()) json["intensities"] = recipe.intensities;
  if (!recipe.markup.empty()) json["markup"] = toJson(recipe.markup);
  return json;
}

const std::vector<Recipe>& builtInRecipes() {
  static const std::vector<Recipe> recipes = [] {
    std::vector<Recipe> parsed;
    for (const char* text : {
#include "built_in_recipes.inc"
         })
      parsed.push_back(recipeFromJson(parseJson(text)));
    return parsed;
  }();
  return recipes;
}

Recipe parseRecipe(std::string_view text, const Path& origin) {
  try {
    const Json json = parseJson(text);
    const bool wrapped = json.contains("recipe");  // as in a project or a result
    Recipe recipe = recipeFromJson(wrapped ? json.at("recipe") : json);
    if (wrapped) recipe.markup = {};
    return origin.empty() ? recipe : withPathsAsRead(recipe, origin);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("Cannot use the recipe{}. {}", origin.empty() ? "" : " " + inQuotes(origin), error.what()));
  }
}

Recipe loadRecipe(const std::string& nameOrPath) {
  std::vector<std::string> names;
  for (const Recipe& recipe : builtInRecipes()) {
    if (recipe.name == nameOrPath) return recipe;
    names.push_back(recipe.name);
  }
  // The recipe itself lets one command line stand alone.
  if (trimmed(nameOrPath).starts_with('{')) return parseRecipe(nameOrPath, {});
  if (!isThere(nameOrPath))
    throw InputError(
        fmt::format("There is no recipe file {}, and no built-in recipe of that name. The built-in recipes are: {}.",
                    inQuotes(nameOrPath), joined(names)));
  return parseRecipe(readTextFile(nameOrPath, "recipe", maxRecipeBytes), nameOrPath);
}

void saveRecipe(Recipe recipe, const Path& path) {
  recipe.markup = {};
  writeTextFile(path, jsonText(toJson(withPathsToStore(recipe, path))) + "\n");
}

Recipe withTuningOf(const Recipe& tuned, Recipe wanted) {
  const auto original = std::ranges::find(builtInRecipes(), tuned.name, &Recipe::name);
  if (original == builtInRecipes().end()) return wanted;
  // A stage means the same in both only while all before it do.
  for (std::size_t index = 0; index < lesser(original->stages.size(), wanted.stages.size()); ++index) {
    Stage& stage = wanted.stages[index];
    if (stage != original->stages[index]) break;
    if (const auto own = std::ranges::find(tuned.stages, stage.id, &Stage::id);
        own != tuned.stages.end() && own->type == stage.type)
      stage.arguments = own->arguments;
  }
  return wanted;
}

}  // namespace cellreel
