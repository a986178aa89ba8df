#include "core/engine/recipe/recipe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/engine/recipe/chain_check.hpp"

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
  return {found, freeId(found->name), found->defaults(), true};
}

Recipe Recipe::upTo(int count) const {
  Recipe start = *this;
  start.stages.resize(count);
  // Corrections were made on the labels of one stage, and do not move to an earlier one.
  std::erase_if(start.markup.edits, [&](const Edit& edit) {
    return edit.changesTracks() ? has(trackType) && !start.has(trackType) : correctedStage(*this) >= count;
  });
  return start;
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
