#include "core/engine/recipe/stage_reference.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/engine/recipe/recipe_file.hpp"

namespace cellreel {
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
  if (!type.output) return type.ports.source ? "grey" : "the same type";
  if (type.ports.keepsKind) return "the same kind, grey as floats";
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

}  // namespace

Json stagesAsJson() {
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
         {"output", type.output || type.ports.source ? kindWord(kindOf(type.output.value_or(PixelType::U16))) : "same"},
         {"parameters", parameters}});
  }
  return all;
}

std::string markdownOf(const StageType& type) {
  std::string text = fmt::format("### `{}`\n\n{} Takes {}; gives {}.\n\n{}\n", type.name, type.help,
                                 type.ports.source ? "no input" : joined(inputWords(type), " or "), outputWords(type),
                                 type.definition);
  if (!type.parameters.empty())
    text += "\n| Parameter | Default | Allowed | Unit | Meaning |\n| --- | --- | --- | --- | --- |\n";
  for (const Parameter& parameter : type.parameters)
    text += fmt::format("| `{}` | `{}` | {} | {} | {} |\n", parameter.name, textOf(parameter.fallback),
                        parameter.expectation(), nameOf(parameter.unit), parameter.help);
  return text;
}

}  // namespace cellreel
