#pragma once

#include "core/engine/engines.hpp"
#include "core/engine/lane.hpp"
#include "core/methods/inspection/movie_check.hpp"
#include "core/methods/registration/drift.hpp"

// What holds for a source whatever the stages are. The engine remembers each answer.
namespace cellreel {

/// The user has said so, the recipe does nothing, or the movie holds labels.
bool takesAllPixels(const Recipe& recipe);

/// With `allPixels`, nothing is looked for.
std::shared_ptr<const Specimen> specimenOf(Engine& engine, const Source& source, bool allPixels);
/// Both engines then know it.
void findSpecimenWhileTheGpuStarts(Engines& engines, const Source& source, bool allPixels);

/// Reads every frame. `report` may throw, to cancel.
std::shared_ptr<const MovieCheck> checkOf(Engine& engine, const Source& source, const Specimen& specimen,
                                          const std::function<void(double share)>& report);

/// The pixels that count in a plan, and the steps that see to the others.
class ValidAreaSteps {
 public:
  ValidAreaSteps(Lane& lane, const Source& source, const Recipe& recipe);

  ValidArea area() const;
  /// Pixels without specimen lie still on the camera, so in registered frames they sweep over a wider area.
  void sweep(const Drift& drift, Key driftKey);
  /// `inner` is given in the pixels so far.
  void reframe(const Framing& inner);

 private:
  std::shared_ptr<const BoundStage> mending() const;
  std::shared_ptr<const BoundStage> exclusion() const;

  Lane& lane_;
  Framing framing_;
  std::vector<Region> regions_;
  std::shared_ptr<const Specimen> specimen_;
  Key specimenKey_;
  /// The specimen's mask as swept so far, or nothing.
  Frame shown_;
  Key shownKey_;
};

}  // namespace cellreel
