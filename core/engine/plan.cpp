#include "core/engine/plan.hpp"

namespace cellreel {

Key Node::keyWithInputs(Key own, const std::function<Key(int)>& keyOfNode) const {
  own = keyOf(own, keyOfNode(input));
  for (const auto& [name, other] : named) own = keyOf(own, keyOfNode(other));
  return own;
}

std::size_t Node::scratchBytes(Size size) const {
  constexpr int bytesPerWindowPixel = 4;  // a median over time copies its window
  if (!stage) return 0;
  if (stage->worksBySlice()) size = size.slice();
  const StageType& own = *stage->type;
  const bool copies = own.window && own.window(stage->arguments).copied;
  const int perPixel = greater(own.scratch.bytesPerPixel, bytesPerWindowPixel * (copies ? 2 * reach + 1 : 1));
  return perPixel * size.pixels() + (own.scratch.furtherBytes ? own.scratch.furtherBytes(stage->arguments, size) : 0);
}

const Subject& Plan::subjectOf(int stage) const {
  if (!subjects_.contains(stage))
    throw InputError("Only a mask or labels can be measured, and the recipe ends in grey frames. Add a threshold.");
  return subjects_.at(stage);
}

std::vector<int> Plan::ends() const {
  std::set<int> unread{sourceStage};
  for (int stage = 0; stage < stageCount(); ++stage) {
    unread.erase(stages_[stage]->wiring.input);
    for (const auto& [port, other] : stages_[stage]->wiring.named) unread.erase(other);
    unread.insert(stage);
  }
  std::vector<int> outputs(unread.size());
  std::ranges::transform(unread, outputs.begin(), [&](int stage) { return outputOf(stage); });
  return outputs;
}

std::vector<int> Plan::pathTo(int stage) const {
  std::vector<int> path;
  for (; stage != sourceStage; stage = stages_[stage]->wiring.input) path.push_back(stage);
  return path;
}

bool Plan::has(int node, int frame) const {
  const std::vector<int> reach = reaches({node});
  for (int index = 0; index <= node; ++index)
    if (reach[index] >= 0 && nodes_[index].source && !nodes_[index].source->has(frame)) return false;
  return true;
}

std::vector<Key> Plan::contentsAt(int frame) const {
  std::vector<Key> contents;
  for (const Node& node : nodes_) {
    if (node.source || node.reach > 0) {
      contents.push_back(node.key);
      continue;
    }
    const auto& keyAt = node.stage->type->reuse.keyAt;
    const Key own = keyAt ? keyAt(node.stage->findings, frame) : node.stage->key;
    contents.push_back(own ? node.keyWithInputs(own, [&](int other) { return contents[other]; })
                           : contents[node.input]);
  }
  for (Key& content : contents) content = content.at(frame);
  return contents;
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
  const std::vector<int> reach = reaches(targets);
  std::size_t held = 0;
  std::size_t scratch = 0;
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    if (reach[index] < 0) continue;
    const Size size = nodes_[index].framing.size;
    held += lesser(2 * reach[index] + 1, source_.frameCount()) * size.pixels() * bytesPerPixel(nodes_[index].type);
    scratch = greater(scratch, nodes_[index].scratchBytes(size));
  }
  return held + scratch + tableBytes;
}

}  // namespace cellreel
