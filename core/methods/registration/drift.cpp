#include "core/methods/registration/drift.hpp"

#include "core/compute/ops/volume_ops.hpp"
#include "core/compute/slices.hpp"

namespace cellreel {

Frame Drift::undo(Worker& worker, int frame, const Frame& input) const {
  if (!deformations.empty()) {
    const op::ShiftField& field = deformations.at(frame);
    return worker.run(op::WarpByShifts{input, {worker.upload(field.values), field.spacing}});
  }
  const Pose& pose = poses.at(isSteady() ? 0 : frame);
  const op::PixelMap map = pose.transform(input.size()).map();
  Frame level = fromSlices(worker, input.size(), [&](int z) {
    const Frame slice = input.slice(z);
    return input.kind() == Kind::Grey ? worker.run(op::Warp{slice, map, slice.size()})
                                      : worker.run(op::WarpToNearest{slice, map});
  });
  return pose.shiftZ == 0 ? level : worker.run(op::ShiftInDepth{level, static_cast<float>(pose.shiftZ)});
}

}  // namespace cellreel
