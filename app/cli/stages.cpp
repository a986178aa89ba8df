#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "core/base/text.hpp"
#include "core/engine/recipe/recipe_file.hpp"

namespace cellreel::cli {
namespace {

std::string kindWord(Kind kind) {
  if (kind == Kind::Grey) return "grey";
  return kind == Kind::Mask ? "mask" : "labels";
}

std::vector<std::string> inputWords(const StageType& type) {
  std::vector<std::string> words(type.accepts.size());
  std::ranges::transform(type.accepts, words.begin(), kindWord);
  return words;
}

std::string outputWords(const StageType& type) {
  if (!type.output) return type.source ? "grey" : "the same type";
  if (type.keepsKind) return "the same kind, grey as floats";
  if (kindOf(*type.output) != Kind::Grey) return kindWord(kindOf(*type.output));
  return *type.output == PixelType::F32 ? "grey (float)" : "grey (16-bit)";
}

Json describe(const Parameter& parameter) {
  Json json{{"name", parameter.name},
            {"type", nameOf(parameter.type)},
            {"default", toJson(parameter.fallback)},
            {"unit", nameOf(parameter.unit)},
            {"help", parameter.help}};
  if (parameter.isNumeric()) json.update({{"min", toJson(parameter.least)}, {"max", toJson(parameter.most)}});
  if (!parameter.words.empty()) json["choices"] = parameter.words;
  return json;
}

void printJson() {
  Json all = Json::array();
  for (const StageType& type : stageTypes()) {
    Json parameters = Json::array();
    for (const Parameter& parameter : type.parameters) parameters.push_back(describe(parameter));
    all.push_back(
        {{"type", type.name},
         {"title", type.title},
         {"family", type.family},
         {"help", type.help},
         {"definition", type.definition},
         {"input", inputWords(type)},
         {"output", type.output || type.source ? kindWord(kindOf(type.output.value_or(PixelType::U16))) : "same"},
         {"parameters", parameters}});
  }
  fmt::print("{}\n", jsonText(all));
}

void printText() {
  for (const StageType& type : stageTypes()) {
    fmt::print("{}: {}\n", type.name, type.help);
    for (const Parameter& parameter : type.parameters)
      fmt::print("    {} = {}: {}\n", parameter.name, textOf(parameter.fallback), parameter.expectation());
  }
  fmt::print("\nBuilt-in recipes:\n");
  for (const Recipe& recipe : builtInRecipes()) fmt::print("{}: {}\n", recipe.name, recipe.help);
}

void printMarkdown() {
  fmt::print(
      "# Stages\n\n`cellreel-cli stages --markdown` writes this page from the stage descriptors. [Recipes](recipes.md) "
      "has the rules that all stages share.\n");
  std::string family;
  for (const StageType& type : stageTypes()) {
    if (std::exchange(family, type.family) != type.family) fmt::print("\n## {}\n", family);
    fmt::print("\n### `{}`\n\n{} Takes {}; gives {}.\n\n{}\n", type.name, type.help,
               type.source ? "no input" : joined(inputWords(type), " or "), outputWords(type), type.definition);
    if (!type.parameters.empty())
      fmt::print("\n| Parameter | Default | Allowed | Unit | Meaning |\n| --- | --- | --- | --- | --- |\n");
    for (const Parameter& parameter : type.parameters)
      fmt::print("| `{}` | `{}` | {} | {} | {} |\n", parameter.name, textOf(parameter.fallback),
                 parameter.expectation(), nameOf(parameter.unit), parameter.help);
  }
}

}  // namespace

void listStages(Listing listing) {
  if (listing == Listing::Json)
    printJson();
  else if (listing == Listing::Markdown)
    printMarkdown();
  else
    printText();
}

}  // namespace cellreel::cli
