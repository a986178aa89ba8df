#pragma once

#include "core/compute/ops/level_ops.hpp"
#include "core/engine/plan.hpp"
#include "core/methods/registration/drift.hpp"

namespace cellreel {

/// The pixels that are measured: those within the user's regions that registration did not shift in from outside.
class MeasuredArea {
 public:
  explicit MeasuredArea(const Plan& plan);

  /// Each is a mask, or nothing for all pixels. The first knows no regions.
  Frame recordedAt(Worker& worker, int frame) const;
  Frame at(Worker& worker, int frame) const;

  /// It is the same in all frames.
  bool isSteady() const { return moves_.empty(); }

  /// Looks at the drift of every frame, for the two below.
  void findCommonPart(Worker& worker);
  /// Starts to count the pixels that a mask or labels cover. A field that shrank as it drifted would look like growth,
  /// so this counts only what all frames show.
  HostTable<op::Extent> fetchCovered(Worker& worker, const Frame& objects) const;
  /// NaN before `findCommonPart`.
  double shareOfCommonPart(double pixels) const { return pixelsThroughout_ > 0 ? pixels / pixelsThroughout_ : NAN; }

 private:
  Size size_;
  int frameCount_;
  Frame regions_;
  /// The stages that move pixels, from the first that corrects drift.
  std::vector<std::shared_ptr<const BoundStage>> moves_;
  /// In host memory; nothing for all pixels.
  Frame throughout_;
  double pixelsThroughout_ = 0;
};

}  // namespace cellreel
