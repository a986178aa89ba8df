#include "core/methods/registration/depth_drift.hpp"

#include "core/base/parallel.hpp"
#include "core/compute/blur.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/compute/slices.hpp"
#include "core/methods/mat.hpp"

namespace cellreel {

SliceDetails::SliceDetails(Worker& worker, const Frame& volume, const Pose& pose) {
  constexpr int mostAlong = 160;
  const int factor = divideUp(greater(volume.width(), volume.height()), mostAlong);
  const op::PixelMap map = pose.transform(volume.size()).map();
  values = keptOnHost(worker, fromSlices(worker, volume.size(), [&](int z) {
                        const Frame small = worker.run(
                            op::Shrink{worker.run(op::Warp{volume.slice(z), map, volume.size().slice()}), factor});
                        return worker.run(op::Combine{gaussianBlur(worker, small, 1), gaussianBlur(worker, small, 8)});
                      }));
}

DepthMatch matchInDepth(const SliceDetails& reference, const SliceDetails& moving) {
  const int depth = moving.values.depth();
  const int reach = depth / 2;
  std::vector<double> likenesses(2 * reach + 1);
  parallelFor(2 * reach + 1, [&](int index) {
    const int shift = index - reach;
    const cv::Mat before = matOf(reference.values.slices(greater(0, -shift), depth - std::abs(shift)));
    const cv::Mat now = matOf(moving.values.slices(greater(0, shift), depth - std::abs(shift)));
    likenesses[index] = before.dot(now) / greater(cv::norm(before) * cv::norm(now), 1e-30);
  });
  const auto best = static_cast<int>(std::ranges::max_element(likenesses) - likenesses.begin());
  DepthMatch match{1.0 * (best - reach), likenesses[best]};
  if (best == 0 || best == 2 * reach) return match;
  const double bend = 2 * likenesses[best] - likenesses[best - 1] - likenesses[best + 1];
  if (bend > 0) match.shift += (likenesses[best + 1] - likenesses[best - 1]) / (2 * bend);
  return match;
}

double DepthFollower::follow(const SliceDetails& moving) {
  constexpr double leastLikeness = 0.15;
  constexpr double leastShareOfLikeness = 0.6;
  if (!reference_) {
    reference_ = previous_ = moving;
    return 0;
  }
  DepthMatch match = chained_ ? DepthMatch() : matchInDepth(*reference_, moving);
  if (match.likeness < greater(leastLikeness, leastShareOfLikeness * bestLikeness_)) {
    std::tie(reference_, toReference_, bestLikeness_) = std::tuple(previous_, toPrevious_, 0);
    match = matchInDepth(reference_.value(), moving);
  }
  bestLikeness_ = greater(bestLikeness_, match.likeness);
  // A frame that matches nothing keeps the shift of the one before.
  if (match.likeness >= leastLikeness) toPrevious_ = toReference_ + match.shift;
  previous_ = moving;
  return toPrevious_;
}

}  // namespace cellreel
