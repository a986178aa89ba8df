#include "core/methods/registration/drift.hpp"

namespace cellreel {

Frame Drift::undo(Worker& worker, int frame, const Frame& input) const {
  if (!deformations.empty()) {
    const op::ShiftField& field = deformations.at(frame);
    return worker.run(op::WarpByShifts{input, {worker.upload(field.values), field.spacing}});
  }
  const op::PixelMap map = poses.at(isSteady() ? 0 : frame).transform(input.size()).map();
  return input.kind() == Kind::Grey ? worker.run(op::Warp{input, map, input.size()})
                                    : worker.run(op::WarpToNearest{input, map});
}

}  // namespace cellreel
