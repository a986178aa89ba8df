#include "core/engine/measuring/field_of_view.hpp"

#include <ranges>

#include "core/compute/ops/measure_ops.hpp"
#include "core/methods/measuring/shapes.hpp"

namespace cellreel {

FieldOfView::FieldOfView(const Plan& plan)
    : size_(plan.framing().size), frameCount_(plan.source().frameCount()), regions_(plan.included()) {
  for (const auto& stage : plan.stages())
    if (stage->findings.get<Drift>() || (!moves_.empty() && stage->enabled && stage->type->reframe))
      moves_.push_back(stage);
}

Frame FieldOfView::recordedAt(Worker& worker, int frame) const {
  Frame recorded;
  Transform back;
  for (const auto& stage : std::views::reverse(moves_)) {
    const Size size = stage->framing.size;
    const auto drift = stage->findings.get<Drift>();
    back =
        (drift ? drift->poses.at(frame).transform(size) : Transform::of(stage->type->reframe(stage->arguments, size))) *
        back;
    if (drift) recorded = keptWithin(worker, worker.run(op::MarkInside{size_, back.map(), size}), recorded);
  }
  return recorded;
}

Frame FieldOfView::at(Worker& worker, int frame) const {
  const Frame regions = regions_ ? worker.upload(regions_) : Frame();
  return moves_.empty() ? regions : keptWithin(worker, recordedAt(worker, frame), regions);
}

void FieldOfView::findCommonPart(Worker& worker) {
  Frame common = at(worker, 0);
  for (int frame = 1; !moves_.empty() && frame < frameCount_; ++frame) {
    common = keptWithin(worker, common, at(worker, frame));
    worker.finish();
  }
  pixelsThroughout_ = common ? pixelsUnder(worker, common) : static_cast<double>(size_.pixels());
  throughout_ = moves_.empty() ? regions_ : worker.download(common);
}

double FieldOfView::coveredShare(Worker& worker, const Frame& objects) const {
  if (pixelsThroughout_ == 0) return NAN;
  const Frame counted = throughout_ ? worker.upload(throughout_) : Frame();
  return pixelsUnder(worker, keptWithin(worker, objects, counted)) / pixelsThroughout_;
}

}  // namespace cellreel
