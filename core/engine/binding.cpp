#include "core/engine/binding.hpp"

#include <fmt/format.h>

#include "core/engine/recipe/chain_check.hpp"
#include "core/stages/amendments.hpp"

namespace cellreel {
namespace {

class Binder {
 public:
  Binder(Lane& lane, const Source& source, const Markup& markup, Passes passes, const Progress& progress)
      : lane_(lane),
        engine_(lane.engine()),
        plan_(engine_, source.skipping(markup.badFrames)),
        markup_(markup),
        passes_(passes),
        progress_(progress) {
    if (markup.regions.empty()) return;
    regionsKey_ = keyOf(fmt::format("{} × {} {}", source.size().width, source.size().height,
                                    jsonText(toJson(Markup{markup.regions, {}, {}}), -1)));
    if (const auto known = engine_.findings(regionsKey_)) regions_ = *known;
    if (regions_.mask) return;
    regions_.mask = includedPixels(markup.regions, source.size());
    engine_.keepFindings(regionsKey_, std::make_shared<const Findings>(regions_));
  }

  const Plan& plan() const { return plan_; }

  void append(const Stage& stage, bool takesCellEdits) {
    BoundStage bound{stage.type, stage.id, stage.enabled, stage.arguments, {}, plan_.provisional()};
    if (stage.enabled) settle(bound);
    plan_.append(engine_, std::move(bound));

    const bool segments =
        stage.enabled && kindOf(plan_.nodes()[plan_.output()].type) != Kind::Grey && stage.type->name != trackType;
    if (takesCellEdits) {
      Findings given;
      given.edits = editsOf(false);
      if (!given.edits.empty())
        plan_.amend(engine_, {&stages::correction(), stage.id, true, {}, given, false, keyFor(given.edits)});
    }
    if (segments && regions_.mask)
      plan_.amend(engine_, {&stages::exclusion(), stage.id, true, {}, regions_, false, regionsKey_});
  }

 private:
  std::vector<Edit> editsOf(bool tracks) const {
    std::vector<Edit> edits = markup_.edits;
    std::erase_if(edits, [&](const Edit& edit) { return edit.changesTracks() != tracks; });
    return edits;
  }
  Key keyFor(const std::vector<Edit>& edits) {
    return edits.empty() ? Key() : keyOf(jsonText(toJson(Markup{{}, {}, edits}), -1));
  }
  /// Stands for the markup that a stage is given.
  std::string markupKeyOf(const BoundStage& stage) {
    return fmt::format(" marked {} {}", stage.type->honoursRegions ? regionsKey_ : Key(), keyFor(stage.findings.edits));
  }
  void settle(BoundStage& stage) {
    if (stage.type->honoursRegions) stage.findings.mask = regions_.mask;
    if (stage.type->name == trackType) stage.findings.edits = editsOf(true);
    std::string description = stage.type->name + markupKeyOf(stage);
    for (const Parameter& parameter : stage.type->parameters) {
      Value& value = stage.arguments.values.at(parameter.name);
      if (const auto share = cellShareOf(value); share && parameter.scalesWithCells())
        value = parameter.fromCells(*share, diameterPx_);
    }
    for (const Analysis& analysis : stage.type->analyses) {
      if (!analysis.needed(stage.arguments)) continue;
      const Key key = keyFor(stage, analysis);
      const auto findings = findingsOf(stage, analysis, key);
      if (findings)
        adopt(stage, *findings);
      else
        std::tie(stage.provisional, stage.awaited) = std::pair(true, key);
      description += fmt::format(" found {}", findings ? key : Key());
    }
    for (const auto& [name, value] : stage.arguments.values) description += fmt::format(" {}={}", name, textOf(value));
    stage.key = keyOf(description);
    if (stage.type->name == cellSizeType) diameterPx_ = stage.arguments.number("diameter");
  }

  Key keyFor(const BoundStage& stage, const Analysis& analysis) {
    std::string description =
        fmt::format("{} of {} on {}", analysis.name, stage.type->name, plan_.nodes()[plan_.output()].key) +
        markupKeyOf(stage);
    for (const std::string& name : analysis.parameters)
      description += fmt::format(" {}={}", name, stage.arguments.text(name));
    return keyOf(description);
  }

  std::shared_ptr<const Findings> findingsOf(const BoundStage& stage, const Analysis& analysis, Key key) {
    if (auto known = engine_.findings(key)) return known;
    if (analysis.reading == Reading::WholeMovie && passes_ == Passes::UseFinished) return nullptr;
    lane_.rest();
    Lane inputs = lane_.branch();
    Lane channels = lane_.branch();
    // The analysis works on each frame after its lane has finished, and another lane may own that frame.
    const auto fetch = [&](Lane& lane, int node, int frame) { return borrowed_ = lane.frameOf(plan_, node, frame); };
    const AnalysisRun run{lane_.worker(),
                          stage.arguments,
                          plan_.source().frameCount(),
                          plan_.source().info().channels,
                          [&](int frame) { return fetch(inputs, plan_.output(), frame); },
                          [&](int channel, int frame) {
                            return fetch(channels, plan_.addRegistered(engine_, channel, plan_.stageCount()), frame);
                          },
                          [&](double share) {
                            if (progress_) progress_(analysis.name, share);
                          },
                          stage.findings,
                          [&](int frame) { return plan_.source().has(frame); },
                          [&](int frame) { return plan_.contentOf(plan_.output(), frame); },
                          engine_.tables(),
                          plan_.source().size()};
    auto findings = std::make_shared<const Findings>(analysis.run(run));
    lane_.worker().finish();
    borrowed_ = {};
    engine_.keepFindings(key, findings);
    return findings;
  }

  static void adopt(BoundStage& stage, const Findings& findings) {
    for (const auto& [name, value] : findings.values) {
      stage.findings.values[name] = value;
      if (stage.arguments.values.contains(name) && stage.arguments.is(name, "auto"))
        stage.arguments.values[name] = value;
    }
    if (findings.lineage)
      std::tie(stage.findings.lineage, stage.findings.unapplied) = std::tie(findings.lineage, findings.unapplied);
    if (findings.mask) stage.findings.mask = findings.mask;
    stage.findings.series.insert(findings.series.begin(), findings.series.end());
    stage.findings.notices.insert(stage.findings.notices.end(), findings.notices.begin(), findings.notices.end());
  }

  Lane& lane_;
  Engine& engine_;
  Plan plan_;
  const Markup& markup_;
  Findings regions_;
  Key regionsKey_;
  Passes passes_;
  const Progress& progress_;
  double diameterPx_ = 0;
  Frame borrowed_;
};

}  // namespace

Plan bindRecipe(Lane& lane, const Source& source, const Recipe& recipe, Passes passes, const Progress& progress) {
  requireSound(recipe);
  const int corrected = correctedStage(recipe);
  Binder binder(lane, source, recipe.markup, passes, progress);
  for (int index = 0; index < std::ssize(recipe.stages); ++index)
    binder.append(recipe.stages[index], index == corrected);
  return binder.plan();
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

std::shared_ptr<const Lineage> lineageOf(const Plan& plan) {
  const int stage = plan.lastStageOf(trackType);
  return stage < 0 ? nullptr : plan.stages()[stage]->findings.lineage;
}

std::vector<Edit> unappliedEdits(Lane& lane, const Plan& plan, const Markup& markup) {
  const auto node = std::ranges::find_if(
      plan.nodes(), [](const Node& each) { return each.stage && each.stage->type == &stages::correction(); });
  const int tracker = plan.lastStageOf(trackType);
  std::vector<Edit> unapplied = tracker < 0 ? std::vector<Edit>() : plan.stages()[tracker]->findings.unapplied;
  std::set<int> frames;
  for (const Edit& edit : markup.edits) {
    const bool possible =
        edit.changesTracks()
            ? tracker >= 0
            : node != plan.nodes().end() && edit.frame < plan.source().frameCount() && plan.source().has(edit.frame);
    if (!possible)
      unapplied.push_back(edit);
    else if (!edit.changesTracks())
      frames.insert(edit.frame);
  }
  for (const int frame : frames)
    stages::corrected(lane.worker(), lane.frameOf(plan, node->input, frame), node->stage->findings.edits, frame,
                      unapplied);
  return unapplied;
}

std::vector<std::string> noticesOf(const Plan& plan) {
  std::vector<std::string> notices;
  for (const auto& stage : plan.stages())
    for (const std::string& notice : stage->findings.notices) notices.push_back(stage->id + ": " + notice);
  return notices;
}

}  // namespace cellreel
