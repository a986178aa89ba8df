#pragma once

#include "core/compute/ops/shift_ops.hpp"
#include "core/methods/registration/transform.hpp"

namespace cellreel {

/// What a pass of registration yields: where the content lies in each frame. It has poses or deformations.
struct Drift {
  /// A single one holds for all frames.
  std::vector<Pose> poses;
  /// In host memory.
  std::vector<op::ShiftField> deformations{};

  int frameCount() const { return static_cast<int>(greater(poses.size(), deformations.size())); }
  bool isSteady() const { return poses.size() == 1; }
  /// Moves any kind of frame back. Labels are 0 where nothing was recorded.
  Frame undo(Worker& worker, int frame, const Frame& input) const;
};

}  // namespace cellreel
