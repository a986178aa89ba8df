#pragma once

#include "core/engine/engines.hpp"
#include "core/jobs/session/picture.hpp"

namespace cellreel {

/// A snapshot of all that the view wants. The recipe has no problem in it.
struct PreviewRequest {
  Source source;
  Recipe recipe;
  /// The number of stages whose result is shown.
  int shown = 0;
  PictureSpec spec{};
  /// The index of the shown stage that is being edited, or -1.
  int selected = -1;
  BackendChoice backend = BackendChoice::Auto;
  bool compare = false;
  bool playing = false;
  /// Use idle time to compute ahead.
  bool workAhead = true;
  u64 sequence = 0;
  /// Run the passes over the whole movie that the stages wait for.
  bool passes = true;
  /// The part of the movie that is on screen.
  std::optional<Framing> seen{};
};

/// What computing a frame revealed. It may cover only the first stages.
struct RecipeDetails {
  u64 sequence = 0;
  BackendKind backend = BackendKind::Cpu;
  std::vector<std::shared_ptr<const BoundStage>> stages;
  std::vector<StageTime> times;
  std::optional<double> uploadMs;
  std::optional<double> downloadMs{};
  /// The selected stage's input, with the levels that the stage marks on it.
  std::shared_ptr<const Distribution> selectedInput{};
  std::vector<double> marks{};
  std::string selectedId{};
  /// The CPU stands in for a GPU that is short of memory.
  bool fellBack = false;
  /// False for the later stages, which are timed in the background.
  bool fromView = false;
  /// What the measured labels among the stages could be coloured by, by stage id.
  std::map<std::string, std::vector<Column>> columns{};
  std::optional<double> readMs{};
};

/// The same frame on the backend that the view does not use.
struct Comparison {
  BackendKind backend = BackendKind::Cpu;
  std::vector<StageTime> times;
  std::optional<double> uploadMs;
  Kind kind = Kind::Grey;
  double differingShare = 0;
  double largestDifference = 0;
};

// What the preview's threads do. `Preview` decides when.

RecipeDetails detailsOf(const PreviewRequest& request, const Plan& plan, const Evaluation& evaluation,
                        const Lane& lane);
/// Adds the selected stage's input, and what the cells can be coloured by.
void addDistributions(Lane lane, const Plan& plan, const PreviewRequest& request, RecipeDetails& details);
/// The first of the shown stages, as far as they move pixels or choose a channel. Binding the rest could take a while.
Recipe stagesOfRawFrame(const PreviewRequest& request);
/// Computes the frames that follow the request's into the cache.
void fillCache(Lane& lane, const Plan& plan, const PreviewRequest& request);
/// `own` is on the view's backend.
Comparison compareBackends(Lane& own, Lane& other, const PreviewRequest& request);

}  // namespace cellreel
