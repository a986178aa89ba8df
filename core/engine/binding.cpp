#include "core/engine/binding.hpp"

#include <fmt/format.h>

#include "core/recipe/chain_check.hpp"

namespace cellreel {
namespace {

class Binder {
 public:
  Binder(Lane& lane, const Source& source, Passes passes, const Progress& progress)
      : lane_(lane), engine_(lane.engine()), plan_(engine_, source), passes_(passes), progress_(progress) {}

  const Plan& plan() const { return plan_; }

  void append(const Stage& stage) {
    BoundStage bound{stage.type, stage.id, stage.enabled, stage.arguments, {}, plan_.provisional(), 0};
    if (stage.enabled) settle(bound);
    plan_.append(engine_, std::move(bound));
  }

 private:
  void settle(BoundStage& stage) {
    std::string description = stage.type->name;
    for (const Parameter& parameter : stage.type->parameters) {
      Value& value = stage.arguments.values.at(parameter.name);
      if (const auto share = cellShareOf(value); share && parameter.scalesWithCells())
        value = parameter.fromCells(*share, diameterPx_);
    }
    for (const Analysis& analysis : stage.type->analyses) {
      if (!analysis.needed(stage.arguments)) continue;
      const ChainKey key = keyOf(stage, analysis);
      const auto findings = findingsOf(stage, analysis, key);
      if (findings)
        adopt(stage, *findings);
      else
        std::tie(stage.provisional, stage.awaited) = std::pair(true, key);
      description += fmt::format(" found {}", findings ? key : 0);
    }
    for (const auto& [name, value] : stage.arguments.values) description += fmt::format(" {}={}", name, textOf(value));
    stage.key = engine_.intern(description);
    if (stage.type->name == cellSizeType) diameterPx_ = stage.arguments.number("diameter");
  }

  ChainKey keyOf(const BoundStage& stage, const Analysis& analysis) {
    std::string description =
        fmt::format("{} of {} on {}", analysis.name, stage.type->name, plan_.nodes()[plan_.output()].key);
    for (const std::string& name : analysis.parameters)
      description += fmt::format(" {}={}", name, stage.arguments.text(name));
    return engine_.intern(description);
  }

  std::shared_ptr<const Findings> findingsOf(const BoundStage& stage, const Analysis& analysis, ChainKey key) {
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
                          }};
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
    stage.findings.series.insert(findings.series.begin(), findings.series.end());
    stage.findings.notices.insert(stage.findings.notices.end(), findings.notices.begin(), findings.notices.end());
  }

  Lane& lane_;
  Engine& engine_;
  Plan plan_;
  Passes passes_;
  const Progress& progress_;
  double diameterPx_ = 0;
  Frame borrowed_;
};

}  // namespace

Plan bindRecipe(Lane& lane, const Source& source, const Recipe& recipe, Passes passes, const Progress& progress) {
  if (const auto problem = findProblem(recipe))
    throw InputError(fmt::format("Stage '{}' cannot run. {}", recipe.stages[problem->stage].id, problem->message));
  Binder binder(lane, source, passes, progress);
  for (const Stage& stage : recipe.stages) binder.append(stage);
  return binder.plan();
}

Table seriesOf(const std::vector<std::shared_ptr<const BoundStage>>& stages, int firstFrame, int lastFrame) {
  Table table{{"frame"}, {}};
  for (const auto& stage : stages)
    for (const auto& [name, values] : stage->findings.series) table.columns.push_back(stage->id + "." + name);
  for (int frame = firstFrame; frame <= lastFrame; ++frame) {
    table.values.push_back(frame);
    for (const auto& stage : stages)
      for (const auto& [name, values] : stage->findings.series) table.values.push_back(values.at(frame));
  }
  return table;
}

std::vector<std::string> noticesOf(const Plan& plan) {
  std::vector<std::string> notices;
  for (const auto& stage : plan.stages())
    for (const std::string& notice : stage->findings.notices) notices.push_back(stage->id + ": " + notice);
  return notices;
}

}  // namespace cellreel
