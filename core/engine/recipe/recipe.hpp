#pragma once

#include <algorithm>

#include "core/engine/recipe/answer.hpp"
#include "core/formats/selection.hpp"
#include "core/stages/stage_type.hpp"

namespace cellreel {

constexpr int maxStages = 200;

struct Stage {
  const StageType* type = nullptr;
  std::string id;
  Arguments arguments;
  bool enabled = true;
  /// The id of the stage that it reads, or empty for the one before.
  std::string input{};

  bool hasAssays() const { return enabled && !type->assays.empty(); }
  /// The id that `inputPort` or a parameter names.
  std::string readsAt(const std::string& port) const { return port == inputPort ? input : arguments.text(port); }
  /// `name` is `inputPort` or a parameter. Throws unless it exists and allows the value.
  void set(const std::string& name, const Value& value);
  bool operator==(const Stage&) const = default;
};

/// A graph, listed so that each stage reads only earlier ones.
struct Recipe {
  std::string name;
  std::string help;
  Selection selection;
  std::vector<Stage> stages;
  /// It belongs to one movie, so projects keep it and recipe files do not.
  Markup markup{};
  /// The ids of the stages that get tables; empty for the last.
  std::vector<std::string> measure{};
  /// The ids of grey stages that tables measure as they do the channels.
  std::vector<std::string> intensities{};
  /// Every pixel is taken as specimen, whatever it looks like.
  bool allPixels = false;
  Answer answer{};

  std::optional<int> indexOf(std::string_view id) const;
  /// A stage that is switched on reads a channel or a file of its own choice.
  bool branches() const;
  /// No stage that is switched on refuses them.
  bool takesVolumes() const;
  /// No stage is switched on.
  bool converts() const { return std::ranges::none_of(stages, &Stage::enabled); }
  /// `wanted`, numbered if a stage already has it.
  std::string freeId(const std::string& wanted) const;
  /// A stage with its defaults and a free id, not yet in the recipe.
  Stage makeStage(std::string_view type) const;
  /// The first `count` stages.
  Recipe upTo(int count) const;
  /// Whatever read the stage then reads its input.
  void remove(int index);
  /// Applies "ID.PARAM=VALUE".
  void apply(std::string_view setting);
  bool operator==(const Recipe&) const = default;
};

}  // namespace cellreel
