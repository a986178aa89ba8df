#include "core/engine/binding.hpp"

#include <fmt/format.h>

#include "core/base/persistent.hpp"
#include "core/engine/analysing.hpp"
#include "core/engine/corrections.hpp"
#include "core/engine/measuring/input_tables.hpp"
#include "core/engine/measuring/measured_input.hpp"
#include "core/engine/plan_builder.hpp"
#include "core/engine/plan_facts.hpp"
#include "core/engine/recipe/recipe_check.hpp"
#include "core/engine/recipe/recipe_paths.hpp"
#include "core/engine/valid_area.hpp"
#include "core/stages/amendments.hpp"

namespace cellreel {
namespace {

BoundStage unsettled(const Recipe& recipe, int index) {
  const Stage& stage = recipe.stages[index];
  return {.type = stage.type,
          .id = stage.id,
          .enabled = stage.enabled,
          .arguments = stage.arguments,
          .wiring = wiringOf(recipe, index),
          .numbering = numberingOf(recipe, index)};
}

int firstStillStageOf(const Recipe& recipe) {
  int first = 0;
  for (int index = 0; index < std::ssize(recipe.stages); ++index)
    if (unsettled(recipe, index).motion() == Motion::AllChannels) first = index;
  return first;
}

/// Names a stage that reads a channel, a file or a column. Any other may only be passing on what is wrong with its
/// input.
template <class Failure>
[[noreturn]] void failIn(const Stage& stage, const Failure& error) {
  if (!stage.type->ports.source && !stage.type->ports.columns && !stage.type->ports.tables) throw error;
  throw Failure(fmt::format("Stage '{}' cannot run. {}", stage.id, error.what()));
}

class Binder {
 public:
  Binder(Lane& lane, const Source& source, const Recipe& recipe, Passes passes, const Progress& progress)
      : lane_(lane),
        engine_(lane.engine()),
        source_(source),
        recipe_(recipe),
        steps_(lane, source, recipe),
        builder_(engine_.kind(), source.skipping(recipe.markup.badFrames), steps_.area(), firstStillStageOf(recipe),
                 MeasuredStages::of(recipe)),
        passes_(passes),
        progress_(progress) {
    std::ranges::copy_if(recipe.markup.edits, std::back_inserter(trackEdits_), &Edit::changesTracks);
  }

  Plan bind(int stageCount) {
    const int corrected = correctedStage(recipe_);
    for (int index = 0; index < stageCount; ++index) {
      try {
        BoundStage bound = unsettled(recipe_, index);
        bound.provisional = plan_.provisional();
        bound.framing = plan_.framing();
        if (bound.enabled) settle(bound, recipe_.stages[index]);
        followGeometry(bound);
        builder_.append(std::move(bound),
                        [&](const Node& cells) { return index == corrected ? correctionOf(recipe_, cells) : nullptr; });
      } catch (const InputError& error) {
        failIn(recipe_.stages[index], error);
      } catch (const IoError& error) {
        failIn(recipe_.stages[index], error);
      }
    }
    return builder_.build();
  }

 private:
  /// Moves the pixels that count along with a stage.
  void followGeometry(const BoundStage& stage) {
    if (stage.motion() != Motion::AllChannels) return;
    if (stage.type->geometry.reframe) {
      const Framing inner = stage.type->geometry.reframe(stage.arguments, stage.framing.size.slice());
      steps_.reframe(inner);
      diameterPx_ /= inner.step;
    }
    if (const auto drift = stage.findings.get<Drift>()) steps_.sweep(*drift, stage.key);
    builder_.setValidArea(steps_.area());
  }

  /// Stands for all that a stage is given besides its inputs and its parameters' values.
  Key circumstancesOf(const BoundStage& stage, const Stage& listed) const {
    Key key =
        keyOf(stage.type->name, stage.included ? plan_.regionsKey() : Key(),
              stage.has(Role::Tracks) ? keyOf(keyOf(trackEdits_), mayFillIn(recipe_, plan_.stageCount())) : Key());
    // Imported labels are laid over as many frames as the movie has, which may be growing.
    if (stage.has(Role::ImportsNumbers)) key = keyOf(key, plan_.source().frameCount());
    if (const OutsideProgram* program = stage.type->program) key = keyOf(key, program->installation().string());
    for (const Path& file : filesReadBy(listed, plan_.source().info()))
      key = keyOf(key, file.string(), stampsOf({&file, 1}));
    return key;
  }

  /// Returns a key for all that the values depend on, besides the nodes.
  Key supplyColumns(BoundStage& stage) {
    const Plan plan = builder_.build({stage.wiring.input});
    stage.columns = columnsOf(plan.subjectOf(stage.wiring.input), plan.source().info());
    const auto measured = std::make_shared<const MeasuredInput>(lane_, plan, stage.wiring.input,
                                                                stage.type->ports.columns(stage.arguments));
    if (!measured->ready()) return {};
    stage.measured = measured;
    return measured->key();
  }

  void settle(BoundStage& stage, const Stage& listed) {
    if (source_.isVolume() && stage.type->onVolumes(stage.arguments) == OnVolumes::Never)
      throw InputError(fmt::format("Stage '{}' cannot take volumes. Choose a slice or a projection as z.", stage.id));
    source_.requireZStep();
    if (stage.type->ports.regions) stage.included = plan_.included();
    for (const Parameter& parameter : stage.type->parameters) {
      Value& value = stage.arguments.values.at(parameter.name);
      if (const auto share = cellShareOf(value); share && parameter.scalesWithCells())
        value = parameter.fromCells(*share, diameterPx_, source_.isVolume() && !stage.worksBySlice());
      if (!stage.type->ports.source && parameter.namesOne(ParameterType::Channel, stage.arguments))
        stage.channels[parameter.name] = channelNamed(plan_.source().info(), textOf(value));
    }

    if (stage.type->ports.allChannels)
      for (const int channel : plan_.source().info().allChannels()) stage.channels[channelPort(channel)] = channel;

    const Key measures = stage.type->ports.columns ? supplyColumns(stage) : Key();
    const InputNodes inputs = stage.type->readsOnlyItsSource() ? InputNodes() : builder_.addInputs(stage);
    const Key circumstances =
        keyOf(circumstancesOf(stage, listed), stage.type->ports.tables ? offerTables(builder_, stage) : Key());
    stage.key = keyOf(circumstances, measures);
    for (const Analysis& analysis : stage.type->analyses) {
      if (!analysis.needed(stage.arguments)) continue;
      Key key = keyOf(analysis.name, circumstances, plan_.nodes()[inputs.input].key);
      for (const auto& [port, node] : inputs.named) key = keyOf(key, port, plan_.nodes()[node].key);
      for (const std::string& name : analysis.parameters) key = keyOf(key, stage.arguments.text(name));

      if (const auto findings = findingsOf(stage, analysis, inputs, key)) {
        adopt(stage, *findings);
        // A model's name may come to stand for other weights, and tables outlast the program.
        stage.key = keyOf(stage.key, key, findings->model);
      } else {
        stage.provisional = true;
        stage.awaited = key;
      }
    }
    for (const auto& [name, value] : stage.arguments.values)
      // The key of a node holds its inputs themselves, whatever their ids.
      if (!inputs.named.contains(name)) stage.key = keyOf(stage.key, name, textOf(value));
    if (stage.has(Role::SetsCellSize)) diameterPx_ = stage.arguments.number("diameter");
  }

  /// For the stage that is being bound.
  TrackingInput trackingInput() {
    const int stage = plan_.stageCount();
    TrackingInput input{.edits = recipe_.markup.edits, .mayFillIn = mayFillIn(recipe_, stage)};
    if (input.edits.empty()) return input;
    Recipe plain = recipe_;
    plain.markup.edits.clear();
    input.uncorrected = lineageOf(*Binder(lane_, source_, plain, passes_, progress_).bind(stage + 1).stages()[stage]);
    return input;
  }

  std::shared_ptr<const Findings> findingsOf(const BoundStage& stage, const Analysis& analysis,
                                             const InputNodes& inputs, Key key) {
    if (auto known = engine_.findings(key)) return known;
    const auto run = [&] {
      const Plan plan = builder_.build(stage.type->ports.tables ? std::vector{stage.wiring.input} : std::vector<int>());
      return analyse(lane_, plan, stage, analysis, inputs, stage.has(Role::Tracks) ? trackingInput() : TrackingInput(),
                     progress_);
    };
    if (analysis.reading == Reading::FewFrames) return keep(key, run());
    if (const auto stored = findPersistent<Findings>(engine_.tables(), key)) {
      Findings whole = *stored;
      if (analysis.restore) analysis.restore(whole);
      return keep(key, whole);
    }
    if (passes_ == Passes::UseFinished) return nullptr;
    const Findings findings = run();
    if (analysis.restore || !findings.hasProduct()) keepPersistent(engine_.tables(), key, findings, findings.bytes());
    return keep(key, findings);
  }

  std::shared_ptr<const Findings> keep(Key key, Findings findings) {
    auto shared = std::make_shared<const Findings>(std::move(findings));
    engine_.keepFindings(key, shared);
    return shared;
  }

  static void adopt(BoundStage& stage, const Findings& findings) {
    stage.findings.add(findings);
    for (const auto& [name, value] : findings.values)
      if (stage.arguments.values.contains(name) && stage.arguments.is(name, "auto"))
        stage.arguments.values[name] = value;
  }

  Lane& lane_;
  Engine& engine_;
  const Source& source_;
  const Recipe& recipe_;
  ValidAreaSteps steps_;
  PlanBuilder builder_;
  const Plan& plan_ = builder_.soFar();
  Passes passes_;
  const Progress& progress_;
  std::vector<Edit> trackEdits_;
  double diameterPx_ = 0;
};

}  // namespace

Plan bindRecipe(Lane& lane, const Source& source, const Recipe& recipe, Passes passes, const Progress& progress) {
  requireSound(recipe);
  return Binder(lane, source, recipe, passes, progress).bind(static_cast<int>(recipe.stages.size()));
}

Plan sketchRecipe(const Engine& engine, const Source& source, const Recipe& recipe) {
  requireSound(recipe);
  ValidArea area;
  if (!takesAllPixels(recipe)) area.mending = unlistedStage(stages::mending(), "mending");
  PlanBuilder sketch(engine.kind(), source, area, 0, MeasuredStages::of(recipe));
  for (int index = 0; index < std::ssize(recipe.stages); ++index) {
    BoundStage stage = unsettled(recipe, index);
    stage.key = keyOf(index);
    // Binding names the stage if the movie lacks its channel.
    if (stage.type->ports.source) stage.arguments = stage.type->defaults();
    sketch.append(std::move(stage));
  }
  return sketch.build();
}

}  // namespace cellreel
