#pragma once

#include "core/compute/backend.hpp"
#include "core/engine/plan.hpp"

namespace cellreel {

/// Turns settled stages into nodes. A node that exists already is never added twice.
///
/// Drift correction, cropping, tracking and gates hold for everything that is read after them in the list. So a result
/// is *carried* to whoever reads it: each such stage in between runs on it too, as a node of its own.
class PlanBuilder {
 public:
  /// Regions are drawn on registered frames, so they apply from `firstStillStage` on.
  PlanBuilder(BackendKind backend, const Source& source, ValidArea area, int firstStillStage, MeasuredStages measured);

  /// It has the stages' own nodes, but not yet those for readers.
  const Plan& soFar() const { return plan_; }
  /// It holds for the stages that are appended afterwards.
  void setValidArea(ValidArea area) { plan_.validArea_ = std::move(area); }
  /// What the next stage would read.
  InputNodes addInputs(const BoundStage& reader);
  /// Gives the step that applies the user's corrections to a node, or null.
  using Edits = std::function<std::shared_ptr<const BoundStage>(const Node&)>;
  /// The step of `edits` follows the stage, and its result becomes the stage's.
  void append(BoundStage bound, const Edits& edits = {});
  /// The plan of the stages so far. Its nodes keep their indices in those that are built later.
  Plan build(std::vector<int> alsoMeasured = {});

  /// Moves a node that stands in the place of a stage's result past the first `count` stages. It keeps its numbers.
  int addMoved(int node, int stage, int count);
  /// Runs a stage once more, on another input.
  int addAgain(int stage, int input);

 private:
  /// What decides whether a stage moves or renames a result.
  struct Origin {
    std::optional<int> channel{};
    std::optional<int> numbering{};
    /// The numbering of the cells that its objects lie in.
    std::optional<int> parents{};
    /// It is the raw pixels that tables measure.
    bool measured = false;
  };

  int stageCount() const { return plan_.stageCount(); }
  const Origin& originOf(int stage) const { return origins_.at(stage + 1); }
  int add(Node node);
  int addSource(const Source& source);
  int addRuns(const std::shared_ptr<const BoundStage>& stage, InputNodes inputs);
  int addMending(int node);
  int addExclusion(int node, int stage);
  int addGated(int node, const Origin& origin, int gate);
  int addPaired(int labels, int partners);
  int addImported(const std::shared_ptr<const BoundStage>& stage, const Source& labels, const Origin& origin);
  ChannelNodes addChannel(int channel);
  /// The stage of this one's type that corrects a channel, if any.
  std::optional<int> correctorOf(int channel, const StageType& type) const;
  /// A channel as tables measure it, past the stages before `end` and their corrections.
  int addCorrected(int channel, int end);
  std::optional<int> leaderOf(const BoundStage& stage) const;
  std::optional<int> parentsOf(const BoundStage& stage) const;
  /// Past the stages from `first` to before `end`.
  int carry(int node, Origin origin, int first, int end);
  /// A stage's result, past all stages so far.
  int addCarried(int stage);

  BackendKind backend_;
  int firstStillStage_;
  Plan plan_;
  /// The source's, and then each stage's.
  std::vector<Origin> origins_;
};

/// The same stages with the same values, on the pixels as they were recorded. There must be no corrections.
Plan withoutMending(const Plan& plan, BackendKind backend);

}  // namespace cellreel
