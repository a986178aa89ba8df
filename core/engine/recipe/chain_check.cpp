#include "core/engine/recipe/chain_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"

namespace cellreel {
namespace {

std::string kindsText(const std::vector<Kind>& kinds) {
  std::vector<std::string> names(kinds.size());
  std::ranges::transform(kinds, names.begin(), [](Kind kind) { return nameOf(kind); });
  return joined(names, " or ");
}

std::string kindProblem(const StageType& type, Kind given) {
  if (std::ranges::count(type.accepts, given) > 0) return {};
  std::string_view advice = "Move it earlier in the chain.";
  if (given < type.accepts.front())
    advice =
        type.accepts.front() == Kind::Mask ? "Put a threshold before it." : "Put a label or watershed stage before it.";
  return fmt::format("It needs {}, but gets {}. {}", kindsText(type.accepts), nameOf(given), advice);
}

std::string referenceProblem(const Recipe& recipe, int index, const Parameter& parameter) {
  const Stage& stage = recipe.stages[index];
  const std::string id = stage.arguments.text(parameter.name);
  const int named = id == sourceId ? -1 : recipe.indexOf(id).value_or(index);
  if (named >= index) return fmt::format("Its {} names '{}', which is not an earlier stage.", parameter.name, id);
  const std::vector<Kind> allowed = parameter.kinds.empty() ? std::vector{kindAfter(recipe, index)} : parameter.kinds;
  const Kind given = kindAfter(recipe, named + 1);
  if (std::ranges::count(allowed, given) > 0) return {};
  return fmt::format("Its {} must be {}, but '{}' gives {}.", parameter.name, kindsText(allowed), id, nameOf(given));
}

std::string problemOf(const Recipe& recipe, int index) {
  const Stage& stage = recipe.stages[index];
  if (auto problem = kindProblem(*stage.type, kindAfter(recipe, index)); !problem.empty()) return problem;
  const bool sized = std::any_of(recipe.stages.begin(), recipe.stages.begin() + index, [](const Stage& earlier) {
    return earlier.enabled && earlier.type->name == cellSizeType;
  });
  for (const Parameter& parameter : stage.type->parameters) {
    if (!sized && parameter.scalesWithCells() && cellShareOf(stage.arguments.values.at(parameter.name)))
      return fmt::format("Its {} is given in cells. Put a cell_size stage before it, or give it in pixels.",
                         parameter.name);
    if (!namesAStage(parameter, stage.arguments)) continue;
    if (auto problem = referenceProblem(recipe, index, parameter); !problem.empty()) return problem;
  }
  return stage.type->objection ? stage.type->objection(stage.arguments) : std::string();
}

}  // namespace

bool namesAStage(const Parameter& parameter, const Arguments& arguments) {
  return parameter.type == ParameterType::Stage && parameter.appliesTo(arguments) &&
         std::ranges::count(parameter.words, arguments.text(parameter.name)) == 0;
}

Kind kindAfter(const Recipe& recipe, int stageCount) {
  Kind kind = Kind::Grey;
  for (int index = 0; index < stageCount; ++index)
    if (const auto output = recipe.stages[index].type->output; output && recipe.stages[index].enabled)
      kind = kindOf(*output);
  return kind;
}

std::optional<ChainProblem> findProblem(const Recipe& recipe) {
  for (int index = 0; index < std::ssize(recipe.stages); ++index) {
    if (!recipe.stages[index].enabled) continue;
    if (auto message = problemOf(recipe, index); !message.empty()) return ChainProblem{index, message};
  }
  return {};
}

Kind resultKindOf(const Recipe& recipe) {
  return kindAfter(recipe, static_cast<int>(recipe.stages.size()));
}

int correctedStage(const Recipe& recipe) {
  int corrected = -1;
  for (int index = 0; index < std::ssize(recipe.stages); ++index) {
    if (!recipe.stages[index].enabled) continue;
    if (recipe.stages[index].type->name == trackType) break;
    if (kindAfter(recipe, index + 1) == Kind::Labels) corrected = index;
  }
  return corrected;
}

void requireSound(const Recipe& recipe) {
  if (const auto problem = findProblem(recipe))
    throw InputError(fmt::format("Stage '{}' cannot run. {}", recipe.stages[problem->stage].id, problem->message));
}

}  // namespace cellreel
