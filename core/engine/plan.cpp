#include "core/engine/plan.hpp"
#include "core/stages/gating.hpp"
#include "core/stages/pairing.hpp"

namespace cellreel {
namespace {

/// `keyOfNode` gives that of each input.
Key keyOfPass(Key stage, const Node& node, const std::function<Key(int)>& keyOfNode) {
  Key key = keyOf(stage, keyOfNode(node.input));
  for (const auto& [name, other] : node.named) key = keyOf(key, keyOfNode(other));
  return key;
}

std::shared_ptr<const BoundStage> forMeasuring(const std::shared_ptr<const BoundStage>& stage) {
  if (stage->type->forMeasuring == nullptr) return stage;
  BoundStage step{stage->type->forMeasuring, stage->id, true, stage->arguments};
  step.key = keyOf(step.type->name, stage->key);
  return std::make_shared<const BoundStage>(step);
}

}  // namespace

Plan::Plan(BackendKind backend, const Source& source, Field field, int firstStillStage, std::vector<int> measured)
    : backend_(backend),
      source_(source),
      field_(std::move(field)),
      firstStillStage_(firstStillStage),
      measured_(std::move(measured)) {
  places_.emplace_back().origin.channel = source.channel();
  addSource(source);
}

Plan Plan::withoutMending() const {
  Plan plain(backend_, source_, {}, firstStillStage_, measured_);
  for (const auto& stage : stages_) plain.append(*stage);
  return plain;
}

int Plan::add(Node node) {
  const auto same = std::ranges::find(nodes_, node.key, &Node::key);
  if (same != nodes_.end()) return static_cast<int>(same - nodes_.begin());
  nodes_.push_back(std::move(node));
  return static_cast<int>(nodes_.size()) - 1;
}

int Plan::addSource(const Source& source) {
  // The backends' findings may differ in their last digits, so their keys differ from the root on.
  return add({keyOf(nameOf(backend_), source.identity()), source.type(), {source.size()}, source});
}

int Plan::addGroundwork(const BoundStage& stage, int input) {
  BoundStage step{stage.type->groundwork, stage.id, true, stage.arguments};
  step.key = keyOf(step.type->name);
  for (const Parameter& parameter : step.type->parameters)
    step.key = keyOf(step.key, stage.arguments.text(parameter.name));
  return addPasses(std::make_shared<const BoundStage>(step), {input});
}

int Plan::addPasses(const std::shared_ptr<const BoundStage>& stage, InputNodes inputs) {
  const StageType& type = *stage->type;
  if (stage->enabled && type.groundwork != nullptr) {
    inputs.named[inputPort] = inputs.input;
    inputs.input = addGroundwork(*stage, inputs.input);
  }
  const TimeWindow window = type.window ? type.window(stage->arguments) : TimeWindow();
  int last = inputs.input;
  for (int pass = 0; stage->enabled && type.run && pass < window.passes; ++pass) {
    Node node{{}, type.outputFor(nodes_[last].type), nodes_[last].framing, {}, stage, last, window.reach, inputs.named};
    if (type.reframe) node.framing = node.framing.then(type.reframe(stage->arguments, node.framing.size));
    node.key = keyOfPass(stage->key, node, [&](int other) { return nodes_[other].key; });
    last = add(std::move(node));
  }
  return last;
}

int Plan::addMending(int node) {
  return field_.mending ? addPasses(field_.mending, {node}) : node;
}

int Plan::addExclusion(int node, int stage) {
  const bool applies = field_.exclusion && stage >= firstStillStage_ && kindOf(nodes_[node].type) != Kind::Grey;
  return applies ? addPasses(field_.exclusion, {node}) : node;
}

int Plan::addGated(int node, const Origin& origin, int gate) {
  const int all = inputOf(gate);
  const bool areParts = origin.numbering == stages_[gate]->numbering;
  if (areParts && node == all) return outputOf(gate);
  if (!areParts && origin.parents != stages_[gate]->numbering) return node;
  BoundStage step{areParts ? &stages::gatingOfParts() : &stages::gatingOfContents(), stages_[gate]->id};
  step.key = keyOf(step.type->name);
  return addPasses(std::make_shared<const BoundStage>(step), {node, {{"all", all}, {"kept", addAgain(gate, all)}}});
}

int Plan::addPaired(int labels, int partners) {
  BoundStage step{&stages::pairing(), "pairing"};
  step.key = keyOf(step.type->name);
  return addPasses(std::make_shared<const BoundStage>(step), {labels, {{stages::partnersPort, partners}}});
}

/// The first stage whose imported labels are parts of the same cells as this one's.
std::optional<int> Plan::leaderOf(const BoundStage& stage) const {
  for (int index = 0; stage.has(Role::ImportsNumbers) && index < stageCount(); ++index)
    if (stages_[index]->has(Role::ImportsNumbers) && stages_[index]->numbering == stage.numbering) return index;
  return {};
}

int Plan::addImported(const std::shared_ptr<const BoundStage>& stage, const Source& labels, const Origin& origin) {
  const int own = addPasses(stage, {addSource(labels)});
  const std::optional<int> leader = leaderOf(*stage);
  if (!leader) return carry(own, origin, 0, stageCount());
  // Only with the leader's numbers can the tracks and gates after it apply.
  return carry(addPaired(carry(own, {}, 0, *leader), outputOf(*leader)), origin, *leader + 1, stageCount());
}

std::optional<int> Plan::parentsOf(const BoundStage& stage) const {
  for (const Assay& assay : stage.type->assays)
    if (const auto named = stage.wiring.named.find(assay.tablesOf); named != stage.wiring.named.end())
      return placeOf(named->second).origin.numbering;
  const Origin& before = placeOf(stage.wiring.input).origin;
  return before.numbering == stage.numbering ? before.parents : std::nullopt;
}

int Plan::carry(int node, Origin origin, int first, int end) {
  for (int index = first; index < end; ++index) {
    const auto& stage = stages_[index];
    const bool sameChannel = origin.channel && origin.channel == channelOf(index);
    if (stage->motion() == Motion::AllChannels || (stage->motion() == Motion::OwnChannel && sameChannel))
      node = addExclusion(addPasses(origin.measured ? forMeasuring(stage) : stage, {node}), index);
    if (stage->has(Role::Tracks) && origin.numbering == stage->numbering) node = addPasses(stage, {node});
    if (stage->has(Role::Gates)) node = addGated(node, origin, index);
  }
  return node;
}

int Plan::addCarried(int stage, int count) {
  return carry(stage == sourceStage ? addMending(outputOf(stage)) : outputOf(stage), placeOf(stage).origin, stage + 1,
               count);
}

int Plan::addMoved(int node, int stage, int count) {
  return carry(node, {channelOf(stage), {}}, stage + 1, count);
}

int Plan::addRegistered(const Source& source, int count) {
  return carry(addSource(source), {source.channel(), {}}, 0, count);
}

int Plan::addMeasured(const Source& source) {
  return carry(addSource(source), {.channel = source.channel(), .numbering = {}, .measured = true}, 0, stageCount());
}

int Plan::addMended(const Source& source, int count) {
  return carry(addMending(addSource(source)), {source.channel(), {}}, 0, count);
}

int Plan::addAgain(int stage, int input) {
  return addPasses(stages_[stage], {input, placeOf(stage).named});
}

InputNodes Plan::addInputs(const BoundStage& reader) {
  const Wiring& wiring = reader.wiring;
  InputNodes inputs{addCarried(wiring.input, stageCount()), reader.measuredNodes};
  for (const auto& [port, stage] : wiring.named) inputs.named[port] = addCarried(stage, stageCount());
  for (const auto& [port, channel] : reader.channels)
    inputs.named[port] = addMended(source_.with({channel, {}}), stageCount());
  return inputs;
}

void Plan::append(BoundStage bound, const std::shared_ptr<const BoundStage>& correction) {
  const auto stage = std::make_shared<const BoundStage>(std::move(bound));
  Place place;
  place.origin = {channelOf(stage->wiring.input), stage->numbering, parentsOf(*stage)};
  if (stage->enabled && stage->type->readsOnlyItsSource()) {
    const Source own = stage->type->source(source_, stage->arguments, stage->findings);
    place.origin.channel = stage->has(Role::ImportsNumbers) ? std::nullopt : std::optional(own.channel());
    place.output = stage->has(Role::ImportsNumbers)
                       ? addImported(stage, own, place.origin)
                       : carry(addPasses(stage, {addMending(addSource(own))}), place.origin, 0, stageCount());
  } else {
    const InputNodes inputs = addInputs(*stage);
    place.input = inputs.input;
    place.named = inputs.named;
    place.output = addPasses(stage, inputs);
    if (const auto leader = leaderOf(*stage)) place.output = addPaired(place.output, addCarried(*leader, stageCount()));
  }
  if (correction) place.output = addPasses(correction, {place.output});
  if (place.output != place.input && !stage->has(Role::Tracks)) place.output = addExclusion(place.output, stageCount());
  stages_.push_back(stage);
  places_.push_back(place);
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
    const auto& keyAt = node.stage->type->keyAt;
    const Key own = keyAt ? keyAt(node.stage->findings, frame) : node.stage->key;
    contents.push_back(own ? keyOfPass(own, node, [&](int other) { return contents[other]; }) : contents[node.input]);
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
  constexpr int bytesPerWindowPixel = 4;  // a median over time copies its window
  const std::vector<int> reach = reaches(targets);
  std::size_t held = 0;
  std::size_t scratch = 0;
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    if (reach[index] < 0) continue;
    const Size size = nodes_[index].framing.size;
    held += lesser(2 * reach[index] + 1, source_.frameCount()) * size.pixels() * bytesPerPixel(nodes_[index].type);
    const auto& stage = nodes_[index].stage;
    if (!stage) continue;
    const bool copies = stage->type->window && stage->type->window(stage->arguments).copied;
    const int perPixel =
        greater(stage->type->scratchBytesPerPixel, bytesPerWindowPixel * (copies ? 2 * nodes_[index].reach + 1 : 1));
    const std::size_t further = stage->type->scratchBytes ? stage->type->scratchBytes(stage->arguments, size) : 0;
    scratch = greater(scratch, perPixel * size.pixels() + further);
  }
  return held + scratch + tableBytes;
}

}  // namespace cellreel
