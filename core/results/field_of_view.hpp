#pragma once

#include "core/engine/plan.hpp"
#include "core/methods/registration/transform.hpp"

namespace cellreel {

/// The pixels that are measured: those within the user's regions that registration did not shift in from outside.
class FieldOfView {
 public:
  FieldOfView(Worker& worker, const Plan& plan);

  /// A mask, or nothing for all pixels.
  Frame at(int frame) const;
  /// The share of the field that a mask or labels cover. A field that shrank as it drifted would look like growth, so
  /// this counts only what all frames show.
  double coveredShare(const Frame& objects) const;

 private:
  Worker& worker_;
  Size size_;
  Frame regions_;
  std::vector<std::shared_ptr<const Drift>> drifts_;
  /// In host memory; nothing for all pixels.
  Frame throughout_;
  double pixelsThroughout_ = 0;
};

}  // namespace cellreel
