#include "core/engine/recipe/recipe_check.hpp"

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

std::vector<Kind> kindsAllowed(const Recipe& recipe, int stage, const std::string& port) {
  const StageType& type = *recipe.stages[stage].type;
  if (port == inputPort) return type.accepts;
  const std::vector<Kind>& kinds = type.parameter(port)->kinds;
  return kinds.empty() ? std::vector{kindOf(recipe, wiringOf(recipe, stage).input)} : kinds;
}

/// `inputPort`, and the parameters that name a stage.
std::vector<std::string> portsOf(const Stage& stage) {
  if (stage.type->ports.source) return {};
  std::vector<std::string> ports{inputPort};
  for (const Parameter& parameter : stage.type->parameters)
    if (parameter.namesOne(ParameterType::Stage, stage.arguments)) ports.push_back(parameter.name);
  return ports;
}

PortKinds kindsGiven(const Recipe& recipe, int stage) {
  const Wiring wiring = wiringOf(recipe, stage);
  PortKinds kinds{{inputPort, kindOf(recipe, wiring.input)}};
  for (const auto& [port, other] : wiring.named) kinds[port] = kindOf(recipe, other);
  return kinds;
}

std::string referenceProblem(const Recipe& recipe, int stage, const std::string& port) {
  const std::string id = recipe.stages[stage].readsAt(port);
  if (id.empty() || earlierStage(recipe, stage, id)) return {};
  return fmt::format("Its {} names '{}', which is not an earlier stage. {}", port, id,
                     recipe.indexOf(id) ? "A stage reads only those before it, so that there can be no cycle."
                                        : "The recipe has no stage of that id.");
}

std::string kindProblem(const Recipe& recipe, int stage, const std::string& port) {
  const std::vector<Kind> allowed = kindsAllowed(recipe, stage, port);
  const Kind given = kindsGiven(recipe, stage).at(port);
  if (std::ranges::count(allowed, given) > 0) return {};
  if (const std::string id = recipe.stages[stage].readsAt(port); !id.empty())
    return fmt::format("Its {} must be {}, but '{}' gives {}.", port, kindsText(allowed), id, nameOf(given));
  std::string_view advice = "Move it earlier in the recipe, or give it another input.";
  if (given < allowed.front())
    advice = allowed.front() == Kind::Mask ? "Put a threshold before it." : "Put a label or watershed stage before it.";
  return fmt::format("It needs {}, but gets {}. {}", kindsText(allowed), nameOf(given), advice);
}

std::string cellShareProblem(const Recipe& recipe, int stage) {
  const bool sized = std::any_of(recipe.stages.begin(), recipe.stages.begin() + stage, [](const Stage& earlier) {
    return earlier.enabled && earlier.type->role == Role::SetsCellSize;
  });
  for (const Parameter& parameter : recipe.stages[stage].type->parameters)
    if (!sized && parameter.scalesWithCells() && cellShareOf(recipe.stages[stage].arguments.values.at(parameter.name)))
      return fmt::format("Its {} is given in cells. Put a cell_size stage before it, or give it in pixels.",
                         parameter.name);
  return {};
}

std::string framingProblem(const Recipe& recipe, int stage) {
  for (int earlier = 0; recipe.stages[stage].type->geometry.reframe && earlier < stage; ++earlier)
    if (const Stage& other = recipe.stages[earlier]; other.hasAssays())
      return fmt::format("Move it before '{}', which measures in the pixels that it is given.", other.id);
  return {};
}

std::string problemOf(const Recipe& recipe, int index) {
  const Stage& stage = recipe.stages[index];
  // What passes through a stage that is switched off must still come from somewhere.
  if (!stage.enabled) return referenceProblem(recipe, index, inputPort);
  for (const std::string& port : portsOf(stage)) {
    if (auto problem = referenceProblem(recipe, index, port); !problem.empty()) return problem;
    if (auto problem = kindProblem(recipe, index, port); !problem.empty()) return problem;
  }
  if (auto problem = cellShareProblem(recipe, index); !problem.empty()) return problem;
  if (auto problem = framingProblem(recipe, index); !problem.empty()) return problem;
  if (stage.type->ports.objection)
    if (auto problem = stage.type->ports.objection(stage.arguments, kindsGiven(recipe, index)); !problem.empty())
      return problem;
  if (std::ranges::count(recipe.measure, stage.id) > 0 && !canBeMeasured(recipe, index))
    return "It is listed to be measured, but gives grey frames. Only a mask or labels can be measured. For its grey "
           "values in each cell, list it under intensities.";
  if (std::ranges::count(recipe.intensities, stage.id) > 0 && kindOf(recipe, index) != Kind::Grey)
    return "It is listed under intensities, but gives no grey frames.";
  return stage.type->objection ? stage.type->objection(stage.arguments) : std::string();
}

}  // namespace

std::optional<RecipeProblem> findProblem(const Recipe& recipe) {
  for (int index = 0; index < std::ssize(recipe.stages); ++index)
    if (auto message = problemOf(recipe, index); !message.empty()) return RecipeProblem{index, message};
  return {};
}

std::vector<int> stagesThatFit(const Recipe& recipe, int stage, const std::string& port) {
  const Stage& own = recipe.stages.at(stage);
  const std::vector<Kind> allowed = kindsAllowed(recipe, stage, port);
  PortKinds kinds = kindsGiven(recipe, stage);
  std::vector<int> ofTheKind;
  std::vector<int> suitingTheOthers;
  for (int earlier = sourceStage; earlier < stage; ++earlier) {
    kinds[port] = kindOf(recipe, earlier);
    if (std::ranges::count(allowed, kinds[port]) == 0) continue;
    ofTheKind.push_back(earlier);
    if (own.type->ports.objection && own.type->ports.objection(own.arguments, kinds).empty())
      suitingTheOthers.push_back(earlier);
  }
  return suitingTheOthers.empty() ? ofTheKind : suitingTheOthers;
}

void connectToFit(Recipe& recipe, int stage) {
  const std::vector<std::string> ports = portsOf(recipe.stages.at(stage));
  const auto fits = [&](const std::string& port) {
    return referenceProblem(recipe, stage, port).empty() && kindProblem(recipe, stage, port).empty();
  };
  if (ports.empty() || std::all_of(ports.begin() + 1, ports.end(), fits)) return;
  for (const std::string& port : ports)
    if (const std::vector<int> fitting = stagesThatFit(recipe, stage, port); !fits(port) && !fitting.empty())
      recipe.stages[stage].set(port, idOf(recipe, fitting.back()));
}

void requireSound(const Recipe& recipe) {
  if (const auto problem = findProblem(recipe))
    throw InputError(fmt::format("Stage '{}' cannot run. {}", recipe.stages[problem->stage].id, problem->message));
}

}  // namespace cellreel
