#include "core/methods/flow/optical_flow.hpp"

#include "core/compute/blur.hpp"
#include "core/compute/ops/flow_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"

namespace cellreel {

OpticalFlow::OpticalFlow(double scale) : sigma_(scale) {
  constexpr double widestWindow = 12;
  for (; sigma_ > widestWindow; sigma_ /= 2) shrink_ *= 2;
}

int OpticalFlow::spacing() const {
  return shrink_ * op::RefineFlow::spacing;
}

OpticalFlow::Pyramid OpticalFlow::prepare(Worker& worker, const Frame& frame) const {
  constexpr int leastSideToHalve = 32;
  constexpr double noiseSigma = 0.7;
  // The lamp and the camera's offset do not move with the sample.
  constexpr double lightSigma = 8;
  Pyramid pyramid;
  Frame level = gaussianBlur(worker, frame, noiseSigma);
  for (int shrunk = 1;; shrunk *= 2) {
    if (shrunk >= shrink_) pyramid.push_back(worker.run(op::Combine{level, wideBlur(worker, level, lightSigma)}));
    if (shrunk >= shrink_ && lesser(level.width(), level.height()) < leastSideToHalve) return pyramid;
    level = gaussianBlur(worker, worker.run(op::Shrink{level, 2}), noiseSigma);
  }
}

op::ShiftField OpticalFlow::onFinestLevel(Worker& worker, const Pyramid& first, const Pyramid& second) const {
  constexpr double coarseSigma = 6;
  op::ShiftField field;
  for (auto level = std::ssize(first) - 1; level >= 0; --level)
    field = worker.run(op::RefineFlow{first[level], second[level], field, level == 0 ? sigma_ : coarseSigma});
  return field;
}

op::ShiftField OpticalFlow::inPixels(Worker& worker, const op::ShiftField& field) const {
  return {shrink_ > 1 ? worker.run(op::Combine{field.values, {}, static_cast<float>(shrink_)}) : field.values,
          spacing()};
}

op::ShiftField OpticalFlow::between(Worker& worker, const Pyramid& first, const Pyramid& second) const {
  return inPixels(worker, onFinestLevel(worker, first, second));
}

op::ShiftField OpticalFlow::seenBetween(Worker& worker, const Pyramid& first, const Pyramid& second) const {
  const op::ShiftField field = onFinestLevel(worker, first, second);
  return inPixels(worker, worker.run(op::DropUnseenShifts{first.front(), second.front(), field, sigma_}));
}

}  // namespace cellreel
