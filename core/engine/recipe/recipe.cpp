#include "core/engine/recipe/recipe.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/engine/recipe/graph.hpp"

namespace cellreel {
namespace {

template <class Item>
std::string namesOf(const std::vector<Item>& items, std::string Item::* name) {
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), name);
  return names.empty() ? "none" : joined(names);
}

}  // namespace

void Stage::set(const std::string& name, const Value& value) {
  if (name == inputPort) {
    if (type->ports.source) throw InputError(fmt::format("Stage '{}' starts a branch, so it has no input.", id));
    input = trimmed(textOf(value));
    return;
  }
  const Parameter* parameter = type->parameter(name);
  if (parameter == nullptr)
    throw InputError(fmt::format("Stage '{}' has no parameter '{}'. Its parameters are: {}.", id, name,
                                 namesOf(type->parameters, &Parameter::name)));
  const auto accepted = parameter->accept(value);
  if (!accepted) {
    const bool comma = parameter->isNumeric() && textOf(value).find(',') != std::string::npos;
    throw InputError(fmt::format("{}.{} must be {}, not '{}'.{}", id, name, parameter->expectation(), textOf(value),
                                 comma ? " Write numbers with a decimal point and no commas." : ""));
  }
  arguments.values[name] = *accepted;
}

std::optional<int> Recipe::indexOf(std::string_view id) const {
  const auto found = std::ranges::find(stages, id, &Stage::id);
  return found == stages.end() ? std::nullopt : std::optional(static_cast<int>(found - stages.begin()));
}

bool Recipe::takesVolumes() const {
  return std::ranges::none_of(stages, [](const Stage& stage) {
    return stage.enabled && stage.type->onVolumes(stage.arguments) == OnVolumes::Never;
  });
}

bool Recipe::branches() const {
  for (const Stage& stage : stages) {
    const auto namesAChannel = [&](const Parameter& parameter) {
      return parameter.namesOne(ParameterType::Channel, stage.arguments);
    };
    if (stage.enabled && (stage.type->ports.source || std::ranges::any_of(stage.type->parameters, namesAChannel)))
      return true;
  }
  return false;
}

std::string Recipe::freeId(const std::string& wanted) const {
  std::string id = wanted;
  for (int number = 2; indexOf(id); ++number) id = fmt::format("{}_{}", wanted, number);
  return id;
}

Stage Recipe::makeStage(std::string_view type) const {
  const StageType* found = findStageType(lowerCase(trimmed(type)));
  if (found == nullptr)
    throw InputError(
        fmt::format("There is no stage type '{}'. The types are: {}.", type, namesOf(stageTypes(), &StageType::name)));
  return {found, freeId(found->name), found->defaults()};
}

Recipe Recipe::upTo(int count) const {
  Recipe start = *this;
  start.stages.resize(count);
  for (auto* ids : {&start.measure, &start.intensities})
    std::erase_if(*ids, [&](const std::string& id) { return indexOf(id) >= count; });
  // Corrections were made on the labels of one stage, and do not move to another.
  const int corrected = correctedStage(*this);
  const bool losesTracks = lastTracker(*this) >= 0 && lastTracker(start) < 0;
  std::erase_if(start.markup.edits,
                [&](const Edit& edit) { return edit.changesTracks() ? losesTracks : corrected >= count; });
  if (!start.markup.edits.empty() && corrected >= 0 && corrected < count && correctedStage(start) != corrected) {
    std::erase(start.measure, stages[corrected].id);
    start.measure.insert(start.measure.begin(), stages[corrected].id);
  }
  return start;
}

void Recipe::remove(int index) {
  const Stage gone = stages.at(index);
  const std::string before = idOf(*this, wiringOf(*this, index).input);
  stages.erase(stages.begin() + index);
  std::erase(measure, gone.id);
  std::erase(intensities, gone.id);
  for (int later = index; later < std::ssize(stages); ++later) {
    Stage& stage = stages[later];
    if (stage.type->ports.source) continue;
    const bool followedABranch = later == index && stage.input.empty() && before != idOf(*this, index - 1);
    if (followedABranch || stage.input == gone.id) stage.input = before;
    for (const Parameter& parameter : stage.type->parameters)
      if (parameter.namesOne(ParameterType::Stage, stage.arguments) && stage.arguments.is(parameter.name, gone.id))
        stage.set(parameter.name, before);
  }
}

void Recipe::apply(std::string_view setting) {
  const auto equals = setting.find('=');
  const auto dot = setting.substr(0, equals).rfind('.');
  if (equals == std::string_view::npos || dot == std::string_view::npos)
    throw InputError(fmt::format("'{}' is not of the form ID.PARAM=VALUE.", setting));
  const std::string_view id = trimmed(setting.substr(0, dot));
  const auto index = indexOf(id);
  if (!index)
    throw InputError(fmt::format("The recipe has no stage '{}'. Its stages are: {}.", id, namesOf(stages, &Stage::id)));
  stages[*index].set(std::string(trimmed(setting.substr(dot + 1, equals - dot - 1))),
                     std::string(setting.substr(equals + 1)));
}

}  // namespace cellreel
