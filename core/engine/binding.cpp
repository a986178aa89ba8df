#include "core/engine/binding.hpp"

#include <fmt/format.h>

#include "core/base/lasting.hpp"
#include "core/engine/field.hpp"
#include "core/engine/measuring/measured_input.hpp"
#include "core/engine/pass.hpp"
#include "core/engine/recipe/chain_check.hpp"
#include "core/engine/recipe/recipe_paths.hpp"
#include "core/methods/markup/cell_edits.hpp"
#include "core/stages/amendments.hpp"

namespace cellreel {
namespace {

BoundStage unsettled(const Recipe& recipe, int index) {
  const Stage& stage = recipe.stages[index];
  return {
      stage.type, stage.id, stage.enabled, stage.arguments, wiringOf(recipe, index), {}, numberingOf(recipe, index)};
}

int firstStillStageOf(const Recipe& recipe) {
  int first = 0;
  for (int index = 0; index < std::ssize(recipe.stages); ++index)
    if (unsettled(recipe, index).motion() == Motion::AllChannels) first = index;
  return first;
}

/// Null without corrections of cells.
std::shared_ptr<const BoundStage> correctionOf(const Recipe& recipe, const Framing& framing) {
  std::vector<Edit> all = recipe.markup.edits;
  std::erase_if(all, [](const Edit& edit) { return edit.changesTracks(); });
  if (all.empty()) return nullptr;
  stages::CellEdits edits{{}, recipe.measure.size() > 1};
  for (const Edit& edit : all) edits.byFrame[edit.frame].push_back(framed(edit, framing));
  BoundStage correction{&stages::correction(), "corrections"};
  correction.findings.keep(edits, 0);
  correction.key = keyOf(keyOf(all), edits.sharesNumbers);
  return std::make_shared<const BoundStage>(correction);
}

/// Names a stage that reads a channel, a file or a column. Any other may only be passing on what is wrong with its
/// input.
template <class Failure>
[[noreturn]] void failIn(const Stage& stage, const Failure& error) {
  if (!stage.type->source && !stage.type->columnsRead) throw error;
  throw Failure(fmt::format("Stage '{}' cannot run. {}", stage.id, error.what()));
}

/// The indices of one frame's corrections that find no cell in a node.
std::shared_ptr<const std::vector<int>> missedEdits(Lane& lane, const Plan& plan, int node, int frame,
                                                    const std::vector<Edit>& edits) {
  const Key key = keyOf("missed", plan.contentsAt(frame)[node], keyOf(edits));
  if (auto known = findLasting<std::vector<int>>(lane.engine().tables(), key)) return known;
  CellEditor editor(keptOnHost(lane.worker(), lane.frameOf(plan, node, frame)));
  std::vector<int> missed;
  for (int index = 0; index < std::ssize(edits); ++index)
    if (!editor.apply(framed(edits[index], plan.nodes()[node].framing))) missed.push_back(index);
  return keepLasting(lane.engine().tables(), key, missed, (missed.size() + 1) * sizeof(int));
}

void forEachInput(Lane& lane, const Pass& pass, const std::function<Delivery(Worker&, int, const Frame&)>& prepare) {
  // The pass reads ahead for itself.
  lane.setFramesAhead(nullptr);
  runPass(lane, pass, [&](Lane& own, int frame) -> Delivery {
    const Frame input = own.frameOf(pass.plan, pass.targets.front(), frame);
    return
        [&lane, input, delivery = own.timed(Activity::Computing, [&] { return prepare(own.worker(), frame, input); })] {
          delivery();
          // What it has queued may read the frames that go with it.
          lane.worker().finish();
        };
  });
}

class Binder {
 public:
  Binder(Lane& lane, const Source& source, const Recipe& recipe, Passes passes, const Progress& progress)
      : lane_(lane),
        engine_(lane.engine()),
        recipe_(recipe),
        steps_(lane, source, recipe),
        plan_(engine_.kind(), source.skipping(recipe.markup.badFrames), steps_.field(), firstStillStageOf(recipe),
              measuredStages(recipe)),
        passes_(passes),
        progress_(progress) {
    std::ranges::copy_if(recipe.markup.edits, std::back_inserter(trackEdits_), &Edit::changesTracks);
  }

  Plan bind() {
    const int corrected = correctedStage(recipe_);
    for (int index = 0; index < std::ssize(recipe_.stages); ++index) {
      try {
        BoundStage bound = unsettled(recipe_, index);
        bound.provisional = plan_.provisional();
        bound.framing = plan_.framing();
        if (bound.enabled) settle(bound, recipe_.stages[index]);
        const Framing framing = followGeometry(bound);
        plan_.append(std::move(bound), index == corrected ? correctionOf(recipe_, framing) : nullptr);
      } catch (const InputError& error) {
        failIn(recipe_.stages[index], error);
      } catch (const IoError& error) {
        failIn(recipe_.stages[index], error);
      }
    }
    return plan_;
  }

 private:
  /// Moves the pixels that count along with a stage, and returns the framing of its result.
  Framing followGeometry(const BoundStage& stage) {
    if (stage.motion() != Motion::AllChannels) return stage.framing;
    Framing inner{stage.framing.size};
    if (stage.type->reframe) {
      inner = stage.type->reframe(stage.arguments, stage.framing.size);
      steps_.reframe(inner);
      diameterPx_ /= inner.step;
    }
    if (const auto drift = stage.findings.get<Drift>()) steps_.sweep(*drift, stage.key);
    plan_.setField(steps_.field());
    return stage.framing.then(inner);
  }

  /// Stands for all that a stage is given besides its inputs and its parameters' values.
  Key circumstancesOf(const BoundStage& stage, const Stage& listed) const {
    Key key = keyOf(stage.type->name, stage.included ? plan_.regionsKey() : Key(),
                    stage.has(Role::Tracks) ? keyOf(trackEdits_) : Key());
    // Imported labels are laid over as many frames as the movie has, which may be growing.
    if (stage.has(Role::ImportsNumbers)) key = keyOf(key, plan_.source().frameCount());
    for (const Path& file : filesReadBy(listed, plan_.source().info()))
      key = keyOf(key, file.string(), stampsOf({&file, 1}));
    return key;
  }

  void settle(BoundStage& stage, const Stage& listed) {
    if (stage.type->honoursRegions) stage.included = plan_.included();
    for (const Parameter& parameter : stage.type->parameters) {
      Value& value = stage.arguments.values.at(parameter.name);
      if (const auto share = cellShareOf(value); share && parameter.scalesWithCells())
        value = parameter.fromCells(*share, diameterPx_);
      if (!stage.type->source && parameter.namesOne(ParameterType::Channel, stage.arguments))
        stage.channels[parameter.name] = channelNamed(plan_.source().info(), textOf(value));
    }

    if (stage.type->readsAllChannels)
      for (const int channel : plan_.source().info().allChannels()) stage.channels[channelPort(channel)] = channel;

    const Key measures = stage.type->columnsRead ? supplyColumns(engine_, plan_, stage) : Key();
    const InputNodes inputs = stage.type->readsOnlyItsSource() ? InputNodes() : plan_.addInputs(stage);
    const Key circumstances = circumstancesOf(stage, listed);
    stage.key = keyOf(circumstances, measures);
    for (const Analysis& analysis : stage.type->analyses) {
      if (!analysis.needed(stage.arguments)) continue;
      Key key = keyOf(analysis.name, circumstances, plan_.nodes()[inputs.input].key);
      for (const auto& [port, node] : inputs.named) key = keyOf(key, port, plan_.nodes()[node].key);
      for (const std::string& name : analysis.parameters) key = keyOf(key, stage.arguments.text(name));

      if (const auto findings = findingsOf(stage, analysis, inputs, key)) {
        adopt(stage, *findings);
        stage.key = keyOf(stage.key, key);
      } else {
        stage.provisional = true;
        stage.awaited = key;
      }
    }
    for (const auto& [name, value] : stage.arguments.values)
      // The key of a pass holds its inputs themselves, whatever their ids.
      if (!inputs.named.contains(name)) stage.key = keyOf(stage.key, name, textOf(value));
    if (stage.has(Role::SetsCellSize)) diameterPx_ = stage.arguments.number("diameter");
  }

  std::shared_ptr<const Findings> findingsOf(const BoundStage& stage, const Analysis& analysis,
                                             const InputNodes& inputs, Key key) {
    if (auto known = engine_.findings(key)) return known;
    if (analysis.reading == Reading::FewFrames) return keep(key, analyse(stage, analysis, inputs));
    if (const auto stored = findLasting<Findings>(engine_.tables(), key)) {
      Findings whole = *stored;
      if (analysis.restore) analysis.restore(whole);
      return keep(key, whole);
    }
    if (passes_ == Passes::UseFinished) return nullptr;
    const Findings findings = analyse(stage, analysis, inputs);
    if (analysis.restore || !findings.hasProduct()) keepLasting(engine_.tables(), key, findings, findings.bytes());
    return keep(key, findings);
  }

  std::shared_ptr<const Findings> keep(Key key, Findings findings) {
    auto shared = std::make_shared<const Findings>(std::move(findings));
    engine_.keepFindings(key, shared);
    return shared;
  }

  Findings analyse(const BoundStage& stage, const Analysis& analysis, const InputNodes& inputs) {
    lane_.rest();
    Lane main = analysis.reading == Reading::WholeMovie ? lane_.branchForAnalysis() : lane_.branch();
    Lane side = lane_.branch();
    // The analysis works on each frame after its lane has finished, and another lane may own that frame.
    std::map<int, Frame> borrowed;
    const auto fetch = [&](Lane& lane, int node, int frame) {
      return borrowed[node] = lane.frameOf(plan_, node, frame);
    };
    const Source& source = plan_.source();
    const Node read = plan_.nodes()[inputs.input];
    AnalysisRun run{.worker = lane_.worker(),
                    .arguments = stage.arguments,
                    .known = stage.findings,
                    .source = source,
                    .frameCount = source.frameCount(),
                    .framing = stage.framing,
                    .input = [&](int frame) { return fetch(main, inputs.input, frame); },
                    .forEachInput =
                        [&](const auto& frames, const auto& prepare) {
                          forEachInput(main, {analysis.name, plan_, {inputs.input}, frames, Activity::Computing},
                                       prepare);
                        },
                    .named =
                        [&](const std::string& port, int frame) {
                          return inputs.named.contains(port) ? fetch(side, inputs.named.at(port), frame) : Frame();
                        },
                    .channel =
                        [&](int channel, int frame) {
                          return fetch(side, plan_.addMended(source.with({channel, {}}), plan_.stageCount()), frame);
                        },
                    .report =
                        [&](double share) {
                          if (progress_) progress_(analysis.name, share);
                        },
                    .has = [&](int frame) { return plan_.has(inputs.input, frame); },
                    .contentOf = [&](int frame) { return plan_.contentsAt(frame)[inputs.input]; },
                    .tables = engine_.tables(),
                    .included = stage.included ? lane_.worker().upload(stage.included) : Frame(),
                    .edits = recipe_.markup.edits,
                    .inputIsRaw = read.source || read.stage->type == &stages::mending()};
    if (stage.has(Role::Tracks))
      run.locate = locatorFor(stage, [&](int node, int frame) { return fetch(side, node, frame); });
    Findings findings = analysis.run(run);
    lane_.worker().finish();
    return findings;
  }

  decltype(AnalysisRun::locate) locatorFor(const BoundStage& tracker, const std::function<Frame(int, int)>& fetch) {
    const std::shared_ptr<const BoundStage> finder = plan_.stages().at(tracker.numbering.value());
    if (!finder->type->locate) return {};
    const int input = plan_.addCarried(finder->wiring.input, plan_.stageCount());
    return [this, finder, input, fetch](int frame, const std::vector<Point>& centres) {
      return finder->type->locate(lane_.worker(), finder->arguments, fetch(input, frame), centres);
    };
  }

  static void adopt(BoundStage& stage, const Findings& findings) {
    stage.findings.add(findings);
    for (const auto& [name, value] : findings.values)
      if (stage.arguments.values.contains(name) && stage.arguments.is(name, "auto"))
        stage.arguments.values[name] = value;
  }

  Lane& lane_;
  Engine& engine_;
  const Recipe& recipe_;
  FieldSteps steps_;
  Plan plan_;
  Passes passes_;
  const Progress& progress_;
  std::vector<Edit> trackEdits_;
  double diameterPx_ = 0;
};

}  // namespace

Plan bindRecipe(Lane& lane, const Source& source, const Recipe& recipe, Passes passes, const Progress& progress) {
  requireSound(recipe);
  return Binder(lane, source, recipe, passes, progress).bind();
}

Plan sketchRecipe(const Engine& engine, const Source& source, const Recipe& recipe) {
  requireSound(recipe);
  Plan::Field field;
  if (!takesAllPixels(recipe))
    field.mending = std::make_shared<const BoundStage>(BoundStage{&stages::mending(), "mending"});
  Plan sketch(engine.kind(), source, field, 0, measuredStages(recipe));
  for (int index = 0; index < std::ssize(recipe.stages); ++index) {
    BoundStage stage = unsettled(recipe, index);
    stage.key = keyOf(index);
    // Binding names the stage if the movie lacks its channel.
    if (stage.type->source) stage.arguments = stage.type->defaults();
    sketch.append(std::move(stage));
  }
  return sketch;
}

Recipe settled(Recipe recipe, const Plan& plan) {
  for (int index = 0; index < plan.stageCount(); ++index)
    recipe.stages[index].arguments = plan.stages()[index]->arguments;
  return recipe;
}

Recipe frozen(const Recipe& recipe, const Plan& plan) {
  Recipe fixed = settled(recipe, plan);
  for (int index = 0; Stage & stage : fixed.stages) {
    const Findings& findings = plan.stages()[index++]->findings;
    if (stage.enabled && stage.type->freeze) stage.type->freeze(stage.arguments, findings);
  }
  return fixed;
}

std::map<std::string, double> derivedValues(const Recipe& given, const Recipe& used) {
  std::map<std::string, double> derived;
  for (std::size_t index = 0; index < given.stages.size(); ++index)
    for (const auto& [name, value] : used.stages[index].arguments.values)
      if (std::holds_alternative<double>(value) && value != given.stages[index].arguments.values.at(name))
        derived[given.stages[index].id + "." + name] = std::get<double>(value);
  return derived;
}

int trackerOf(const Plan& plan, int stage) {
  for (int tracker = plan.stageCount() - 1; stage != sourceStage && tracker >= 0; --tracker)
    if (const BoundStage& candidate = *plan.stages()[tracker];
        candidate.has(Role::Tracks) && candidate.numbering == plan.stages()[stage]->numbering)
      return tracker;
  return -1;
}

std::shared_ptr<const Lineage> lineageOf(const BoundStage& stage) {
  const auto tracking = stage.findings.get<Tracking>();
  return tracking ? std::shared_ptr<const Lineage>(tracking, &tracking->lineage) : nullptr;
}

std::optional<int> uncorrectedNodeOf(const Plan& plan) {
  for (const Node& node : plan.nodes())
    if (node.stage && node.stage->findings.get<stages::CellEdits>()) return node.input;
  return {};
}

std::vector<Edit> unappliedEdits(Lane& lane, const Plan& plan, const Markup& markup) {
  std::shared_ptr<const Tracking> tracking;
  for (const auto& stage : plan.stages())
    if (stage->has(Role::Tracks)) tracking = stage->findings.get<Tracking>();
  const std::optional<int> uncorrected = uncorrectedNodeOf(plan);

  std::vector<Edit> unapplied = tracking ? tracking->unapplied : std::vector<Edit>();
  std::map<int, std::vector<Edit>> toTry;
  for (const Edit& edit : markup.edits) {
    if (edit.changesTracks() && tracking) continue;
    const bool possible = !edit.changesTracks() && uncorrected && edit.frame < plan.source().frameCount() &&
                          plan.has(*uncorrected, edit.frame);
    (possible ? toTry[edit.frame] : unapplied).push_back(edit);
  }
  for (const auto& [frame, edits] : toTry) {
    const auto missed = missedEdits(lane, plan, *uncorrected, frame, edits);
    for (const int index : *missed) unapplied.push_back(edits[index]);
  }
  return unapplied;
}

std::map<std::string, std::string> modelsOf(const Plan& plan) {
  std::map<std::string, std::string> models;
  for (const auto& stage : plan.stages())
    if (!stage->findings.model.empty()) models[stage->id] = stage->findings.model;
  return models;
}

std::vector<std::string> noticesOf(const Source& source, const Recipe& recipe) {
  return (recipe.branches() ? source.with({source.channel(), {}}) : source).notices();
}

std::vector<std::string> noticesOf(const Plan& plan) {
  std::vector<std::string> notices;
  for (const auto& stage : plan.stages())
    for (const std::string& notice : stage->findings.notices) notices.push_back(stage->id + ": " + notice);
  return notices;
}

}  // namespace cellreel
