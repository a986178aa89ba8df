#include "core/engine/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/engine/recipe/chain_check.hpp"
#include "core/stages/amendments.hpp"

namespace cellreel {

Plan::Plan(Engine& engine, const Source& source) : source_(source) {
  outputs_.push_back(addSource(engine, source));
}

int Plan::add(Node node) {
  const auto same = std::ranges::find(nodes_, node.key, &Node::key);
  if (same != nodes_.end()) return static_cast<int>(same - nodes_.begin());
  nodes_.push_back(std::move(node));
  return static_cast<int>(nodes_.size()) - 1;
}

int Plan::addSource(Engine& engine, const Source& source) {
  return add({keyOf(nameOf(engine.kind()), source.identity()), source.type(), source, nullptr, -1, 0, {}});
}

int Plan::nodeNamed(const std::string& id) const {
  const auto found = std::ranges::find(stages_, id, [](const auto& stage) { return stage->id; });
  return outputs_[found == stages_.end() ? 0 : found - stages_.begin() + 1];
}

int Plan::addPasses(Engine& engine, const std::shared_ptr<const BoundStage>& stage, int input) {
  const StageType& type = *stage->type;
  const TimeWindow window = type.window ? type.window(stage->arguments) : TimeWindow();
  std::map<std::string, int> named;
  std::string description = fmt::format("stage {}", stage->key);
  for (const Parameter& parameter : type.parameters) {
    if (!namesAStage(parameter, stage->arguments)) continue;
    const std::string id = stage->arguments.text(parameter.name);
    // The source must lie where the chain's frames do.
    named[parameter.name] = id == sourceId ? addRegistered(engine, source_.channel(), stageCount()) : nodeNamed(id);
    description += fmt::format(" with {}", nodes_[named[parameter.name]].key);
  }
  for (int pass = 0; pass < window.passes; ++pass)
    input = add({keyOf(fmt::format("{} on {}", description, nodes_[input].key)),
                 type.output.value_or(nodes_[input].type),
                 {},
                 stage,
                 input,
                 window.reach,
                 named});
  return input;
}

void Plan::append(Engine& engine, BoundStage bound) {
  const auto stage = std::make_shared<const BoundStage>(std::move(bound));
  outputs_.push_back(stage->enabled ? addPasses(engine, stage, output()) : output());
  stages_.push_back(stage);
}

void Plan::amend(Engine& engine, BoundStage step) {
  outputs_.back() = addPasses(engine, std::make_shared<const BoundStage>(std::move(step)), output());
}

int Plan::lastStageOf(std::string_view type) const {
  int index = stageCount() - 1;
  while (index >= 0 && (!stages_[index]->enabled || stages_[index]->type->name != type)) --index;
  return index;
}

std::string Plan::contentOf(int node, int frame) const {
  const Node& own = nodes_[node];
  if (own.stage && own.stage->type == &stages::exclusion())
    return fmt::format("{} within {}", contentOf(own.input, frame), own.stage->key);
  if (own.stage && own.stage->type->name == ringType) return contentOf(own.input, frame);
  if (!own.stage || own.stage->type != &stages::correction()) return fmt::format("{} at {}", own.key, frame);
  Markup here;
  std::ranges::copy_if(own.stage->findings.edits, std::back_inserter(here.edits),
                       [&](const Edit& edit) { return edit.frame == frame; });
  return contentOf(own.input, frame) + (here.empty() ? "" : jsonText(toJson(here), -1));
}

int Plan::addRegistered(Engine& engine, const Source& source, int count) {
  const int channel = source.channel();
  int node = addSource(engine, source);
  for (int index = 0; index < count; ++index) {
    const auto stage = stages_[index];
    const Motion motion = stage->enabled && stage->type->motion ? stage->type->motion(stage->arguments) : Motion::None;
    if (motion == Motion::AllChannels || (motion == Motion::OwnChannel && channel == source_.channel()))
      node = addPasses(engine, stage, node);
  }
  return node;
}

std::vector<int> Plan::reaches(const std::vector<int>& targets) const {
  std::vector<int> reach(nodes_.size(), -1);
  for (const int target : targets) reach[target] = 0;
  for (auto index = std::ssize(nodes_) - 1; index >= 0; --index) {
    const Node& node = nodes_[index];
    if (reach[index] < 0 || node.source) continue;
    reach[node.input] = greater(reach[node.input], reach[index] + node.reach);
    for (const auto& [name, other] : node.named) reach[other] = greater(reach[other], reach[index]);
  }
  return reach;
}

std::size_t Plan::workingSetBytes(const std::vector<int>& targets) const {
  constexpr std::size_t tableBytes = std::size_t{2} << 20U;
  constexpr int bytesPerWindowPixel = 4;  // a median over time copies its window
  const std::vector<int> reach = reaches(targets);
  std::size_t held = 0;
  int scratch = 0;
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    if (reach[index] < 0) continue;
    held += lesser(2 * reach[index] + 1, source_.frameCount()) * bytesPerPixel(nodes_[index].type);
    if (nodes_[index].stage)
      scratch = std::max({scratch, nodes_[index].stage->type->scratchBytesPerPixel,
                          bytesPerWindowPixel * (2 * nodes_[index].reach + 1)});
  }
  return (held + scratch) * source_.size().pixels() + tableBytes;
}

}  // namespace cellreel
