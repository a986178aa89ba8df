#pragma once

#include <algorithm>

#include "core/formats/selection.hpp"
#include "core/stages/stage_type.hpp"

namespace cellreel {

constexpr int maxStages = 200;

struct Stage {
  const StageType* type = nullptr;
  std::string id;
  Arguments arguments;
  bool enabled = true;

  /// Throws unless the parameter exists and allows the value.
  void set(const std::string& name, const Value& value);
  bool operator==(const Stage&) const = default;
};

struct Recipe {
  std::string name;
  std::string help;
  Selection selection;
  std::vector<Stage> stages;
  /// It belongs to one movie, so projects keep it and recipe files do not.
  Markup markup{};

  std::optional<int> indexOf(std::string_view id) const;
  /// A stage of this type is switched on.
  bool has(std::string_view type) const {
    return std::ranges::any_of(stages, [&](const Stage& stage) { return stage.enabled && stage.type->name == type; });
  }
  /// `wanted`, numbered if a stage already has it.
  std::string freeId(const std::string& wanted) const;
  /// A stage with its defaults and a free id, not yet in the chain.
  Stage makeStage(std::string_view type) const;
  /// The first `count` stages.
  Recipe upTo(int count) const;
  /// Applies "ID.PARAM=VALUE".
  void apply(std::string_view setting);
  bool operator==(const Recipe&) const = default;
};

}  // namespace cellreel
