#pragma once

#include "core/engine/recipe/graph.hpp"

namespace cellreel {

class MeasuredInput;

/// A stage with all its values settled.
struct BoundStage {
  const StageType* type = nullptr;
  std::string id;
  bool enabled = true;
  Arguments arguments{};
  Wiring wiring{};
  /// The channels that its parameters name, which it reads as it does other stages.
  std::map<std::string, int> channels{};
  /// See `numberingOf`.
  std::optional<int> numbering{};
  Findings findings{};
  /// In host memory: the mask of the user's regions, if the stage honours them.
  Frame included{};
  /// A whole-movie pass of this stage or an earlier one has not ended.
  bool provisional = false;
  /// Stands for the arguments and the findings together.
  Key key{};
  /// The whole-movie pass that this stage itself waits for, if any.
  Key awaited{};
  /// Of its input.
  Framing framing{};
  /// If it reads columns: those that it could, and how they are measured. That is null until they can be.
  std::vector<Column> columns{};
  std::shared_ptr<const MeasuredInput> measured{};
  /// See `Ports::parts`.
  std::vector<int> parts{};

  bool has(Role role) const { return enabled && type->role == role; }
  bool worksBySlice() const { return type->onVolumes(arguments) == OnVolumes::BySlice; }
  bool hasAssays() const { return enabled && !type->assays.empty(); }
  bool dropsCells() const { return has(Role::DropsCells) || has(Role::Gates); }
  Motion motion() const { return enabled && type->geometry.motion ? type->geometry.motion(arguments) : Motion::None; }
};

/// A step that no recipe lists. `key` stands for all that it is given besides its inputs.
inline std::shared_ptr<BoundStage> unlistedStage(const StageType& type, const std::string& id, Key key = {}) {
  auto step = std::make_shared<BoundStage>();
  std::tie(step->type, step->id, step->key) = std::tuple(&type, id, keyOf(type.name, key));
  return step;
}

}  // namespace cellreel
