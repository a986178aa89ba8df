#include "core/engine/plan_builder.hpp"

#include "core/engine/measuring/measured_input.hpp"
#include "core/stages/gating.hpp"
#include "core/stages/pairing.hpp"

namespace cellreel {
namespace {

std::shared_ptr<const BoundStage> forMeasuring(const std::shared_ptr<const BoundStage>& stage) {
  if (stage->type->geometry.forMeasuring == nullptr) return stage;
  const auto step = unlistedStage(*stage->type->geometry.forMeasuring, stage->id, stage->key);
  step->arguments = stage->arguments;
  return step;
}

std::shared_ptr<const BoundStage> firstStepOf(const BoundStage& stage) {
  const auto step = unlistedStage(*stage.type->ports.firstStep, stage.id);
  step->arguments = stage.arguments;
  for (const Parameter& own : step->type->parameters) step->key = keyOf(step->key, stage.arguments.text(own.name));
  return step;
}

/// Given the same pixels, it may give another result in another frame.
bool variesInTime(const BoundStage& stage) {
  const auto readsAllFrames = [&](const Analysis& analysis) {
    return analysis.reading == Reading::WholeMovie && analysis.needed(stage.arguments);
  };
  return stage.type->window || stage.type->reuse.keyAt || stage.type->ports.columns ||
         std::ranges::any_of(stage.type->analyses, readsAllFrames);
}

}  // namespace

PlanBuilder::PlanBuilder(BackendKind backend, const Source& source, ValidArea area, int firstStillStage,
                         MeasuredStages measured)
    : backend_(backend), firstStillStage_(firstStillStage), plan_(source, std::move(area), std::move(measured)) {
  origins_.push_back({.channel = source.channel()});
  plan_.places_.push_back({.channel = source.channel(), .output = addSource(source)});
}

int PlanBuilder::add(Node node) {
  std::vector<Node>& nodes = plan_.nodes_;
  const auto index = static_cast<int>(std::ranges::find(nodes, node.key, &Node::key) - nodes.begin());
  if (index == std::ssize(nodes)) nodes.push_back(std::move(node));
  return index;
}

int PlanBuilder::addSource(const Source& source) {
  // The backends' findings may differ in their last digits, so their keys differ from the root on.
  const Key key = keyOf(nameOf(backend_), source.identity());
  return add({.key = key, .type = source.type(), .framing = {source.size()}, .source = source});
}

int PlanBuilder::addRuns(const std::shared_ptr<const BoundStage>& stage, InputNodes inputs) {
  const StageType& type = *stage->type;
  if (!stage->enabled || !type.run) return inputs.input;
  if (type.ports.firstStep != nullptr) {
    inputs.named[inputPort] = inputs.input;
    inputs.input = addRuns(firstStepOf(*stage), {inputs.input});
  }
  const TimeWindow window = type.window ? type.window(stage->arguments) : TimeWindow();
  int last = inputs.input;
  for (int repeat = 0; repeat < window.repeats; ++repeat) {
    const Node& before = plan_.nodes_[last];
    Node node{.type = type.outputFor(before.type),
              .framing = before.framing,
              .stage = stage,
              .input = last,
              .reach = window.reach,
              .named = inputs.named};
    if (type.geometry.reframe)
      node.framing = node.framing.then(type.geometry.reframe(stage->arguments, node.framing.size.slice()));
    const auto isHeld = [&](const auto& port) { return plan_.nodes_[port.second].held; };
    node.held = stage->has(Role::Holds)
                    ? stage->findings.hasProduct()
                    : before.held && std::ranges::all_of(node.named, isHeld) && !variesInTime(*stage);
    node.key = node.keyWithInputs(stage->key, [&](int other) { return plan_.nodes_[other].key; });
    last = add(std::move(node));
  }
  return last;
}

int PlanBuilder::addMending(int node) {
  return plan_.validArea_.mending ? addRuns(plan_.validArea_.mending, {node}) : node;
}

int PlanBuilder::addExclusion(int node, int stage) {
  const auto& exclusion = plan_.validArea_.exclusion;
  const bool applies = exclusion && stage >= firstStillStage_ && kindOf(plan_.nodes_[node].type) != Kind::Grey;
  return applies ? addRuns(exclusion, {node}) : node;
}

int PlanBuilder::addGated(int node, const Origin& origin, int gate) {
  const BoundStage& bound = *plan_.stages_[gate];
  const int all = plan_.inputOf(gate);
  const bool areParts = origin.numbering == bound.numbering;
  if (areParts && node == all) return plan_.outputOf(gate);
  if (!areParts && origin.parents != bound.numbering) return node;
  return addRuns(unlistedStage(areParts ? stages::gatingOfParts() : stages::gatingOfContents(), bound.id),
                 {node, {{"all", all}, {"kept", addAgain(gate, all)}}});
}

int PlanBuilder::addPaired(int labels, int partners) {
  return addRuns(unlistedStage(stages::pairing(), "pairing"), {labels, {{stages::partnersPort, partners}}});
}

/// The first stage whose imported labels are parts of the same cells as this one's.
std::optional<int> PlanBuilder::leaderOf(const BoundStage& stage) const {
  for (int index = 0; stage.has(Role::ImportsNumbers) && index < stageCount(); ++index)
    if (plan_.stages_[index]->has(Role::ImportsNumbers) && plan_.stages_[index]->numbering == stage.numbering)
      return index;
  return {};
}

int PlanBuilder::addImported(const std::shared_ptr<const BoundStage>& stage, const Source& labels,
                             const Origin& origin) {
  const int own = addRuns(stage, {addSource(labels)});
  const std::optional<int> leader = leaderOf(*stage);
  if (!leader) return carry(own, origin, 0, stageCount());
  // Only with the leader's numbers can the tracks and gates after it apply.
  return carry(addPaired(carry(own, {}, 0, *leader), plan_.outputOf(*leader)), origin, *leader + 1, stageCount());
}

std::optional<int> PlanBuilder::parentsOf(const BoundStage& stage) const {
  for (const Assay& assay : stage.type->assays)
    if (const auto named = stage.wiring.named.find(assay.tablesOf); named != stage.wiring.named.end())
      return originOf(named->second).numbering;
  const Origin& before = originOf(stage.wiring.input);
  return before.numbering == stage.numbering ? before.parents : std::nullopt;
}

int PlanBuilder::carry(int node, Origin origin, int first, int end) {
  for (int index = first; index < end; ++index) {
    const auto& stage = plan_.stages_[index];
    const bool sameChannel = origin.channel && origin.channel == plan_.channelOf(index);
    if (stage->motion() == Motion::AllChannels || (stage->motion() == Motion::OwnChannel && sameChannel))
      node = addExclusion(addRuns(origin.measured ? forMeasuring(stage) : stage, {node}), index);
    if (stage->has(Role::Tracks) && origin.numbering == stage->numbering) node = addRuns(stage, {node});
    if (stage->has(Role::Gates)) node = addGated(node, origin, index);
  }
  return node;
}

int PlanBuilder::addCarried(int stage) {
  const int own = plan_.outputOf(stage);
  return carry(stage == sourceStage ? addMending(own) : own, originOf(stage), stage + 1, stageCount());
}

int PlanBuilder::addMoved(int node, int stage, int count) {
  return carry(node, {.channel = plan_.channelOf(stage)}, stage + 1, count);
}

int PlanBuilder::addAgain(int stage, int input) {
  return addRuns(plan_.stages_[stage], {input, plan_.placeOf(stage).named});
}

ChannelNodes PlanBuilder::addChannel(int channel) {
  const Source source = plan_.source_.with({channel, {}});
  const auto moved = [&](int node, bool measured = false) {
    return carry(node, {.channel = channel, .measured = measured}, 0, stageCount());
  };
  const int plain = addSource(source);
  const int exact = addSource(source.keepingNonFinite());
  return {.shown = moved(plain),
          .shownThoughBad = moved(addSource(source.skipping({}))),
          .exact = moved(exact),
          .measured = moved(exact, true),
          .corrected = addCorrected(channel, stageCount()),
          .mended = moved(addMending(plain))};
}

std::optional<int> PlanBuilder::correctorOf(int channel, const StageType& type) const {
  std::optional<int> ofAnother;
  for (int index = 0; index < stageCount(); ++index) {
    if (plan_.stages_[index]->type != &type || !plan_.stages_[index]->enabled) continue;
    if (plan_.channelOf(index) == channel) return index;
    if (type.correction.ofAllChannels && !ofAnother) ofAnother = index;
  }
  return ofAnother;
}

int PlanBuilder::addCorrected(int channel, int end) {
  int node = addSource(plan_.source_.with({channel, {}}).keepingNonFinite());
  for (int index = 0; index < end; ++index) {
    node = carry(node, {.channel = channel, .measured = true}, index, index + 1);
    const std::shared_ptr<const BoundStage> stage = plan_.stages_[index];
    if (stage->type->correction.step == nullptr || correctorOf(channel, *stage->type) != index) continue;
    const auto step = unlistedStage(*stage->type->correction.step, stage->id, keyOf(stage->key, channel));
    std::tie(step->arguments, step->findings) = std::tie(stage->arguments, stage->findings);
    step->arguments.values["channel"] = 1.0 * channel;
    InputNodes inputs{node};
    for (const auto& [port, other] : stage->channels) inputs.named[port] = addCorrected(other, index);
    node = addRuns(step, inputs);
  }
  return node;
}

InputNodes PlanBuilder::addInputs(const BoundStage& reader) {
  InputNodes inputs{addCarried(reader.wiring.input)};
  if (reader.measured) inputs.named = reader.measured->nodesByPort();
  for (const auto& [port, stage] : reader.wiring.named) inputs.named[port] = addCarried(stage);
  for (const auto& [port, channel] : reader.channels) inputs.named[port] = addChannel(channel).mended;
  return inputs;
}

void PlanBuilder::append(BoundStage bound, const Edits& edits) {
  const auto stage = std::make_shared<const BoundStage>(std::move(bound));
  Origin origin{plan_.channelOf(stage->wiring.input), stage->numbering, parentsOf(*stage)};
  InputNodes inputs{-1};
  int output = 0;
  if (stage->enabled && stage->type->readsOnlyItsSource()) {
    const Source own = stage->type->ports.source(plan_.source_, stage->arguments, stage->findings);
    const bool imports = stage->has(Role::ImportsNumbers);
    origin.channel = imports ? std::nullopt : std::optional(own.channel());
    output = imports ? addImported(stage, own, origin)
                     : carry(addRuns(stage, {addMending(addSource(own))}), origin, 0, stageCount());
  } else {
    inputs = addInputs(*stage);
    output = addRuns(stage, inputs);
    if (const auto leader = leaderOf(*stage)) output = addPaired(output, addCarried(*leader));
  }
  if (const auto correction = edits ? edits(plan_.nodes_[output]) : nullptr) output = addRuns(correction, {output});
  if (output != inputs.input && !stage->has(Role::Tracks)) output = addExclusion(output, stageCount());
  plan_.stages_.push_back(stage);
  plan_.places_.push_back({.channel = origin.channel, .input = inputs.input, .named = inputs.named, .output = output});
  origins_.push_back(origin);
}

Plan PlanBuilder::build(std::vector<int> alsoMeasured) {
  for (int stage = sourceStage; stage < stageCount(); ++stage) plan_.places_[stage + 1].final = addCarried(stage);
  const MovieInfo& info = plan_.source_.info();
  for (int channel = info.colour ? Selection::luminance : 0; channel < info.channels; ++channel)
    plan_.channels_[channel] = addChannel(channel);
  plan_.subjects_.clear();
  std::ranges::copy(plan_.measured(), std::back_inserter(alsoMeasured));
  for (const auto& stage : plan_.stages_) std::ranges::copy(stage->parts, std::back_inserter(alsoMeasured));
  for (int stage = 0; stage < stageCount(); ++stage)
    if (stage == stageCount() - 1 || std::ranges::count(alsoMeasured, stage) > 0)
      if (auto subject = addSubject(*this, stage)) plan_.subjects_.emplace(stage, *std::move(subject));
  return plan_;
}

Plan withoutMending(const Plan& plan, BackendKind backend) {
  PlanBuilder builder(backend, plan.source(), {}, 0, {plan.measured(), plan.intensities()});
  for (const auto& stage : plan.stages()) builder.append(*stage);
  return builder.build();
}

}  // namespace cellreel
