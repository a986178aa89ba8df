#include "core/results/field_of_view.hpp"

#include "core/compute/ops/measure_ops.hpp"
#include "core/methods/measuring/shapes.hpp"

namespace cellreel {

FieldOfView::FieldOfView(Worker& worker, const Plan& plan)
    : worker_(worker), size_(plan.source().size()), regions_(plan.included()) {
  for (const auto& stage : plan.stages())
    if (auto drift = stage->findings.get<Drift>()) drifts_.push_back(std::move(drift));

  Frame common = at(0);
  for (int frame = 1; !drifts_.empty() && frame < plan.source().frameCount(); ++frame) {
    common = keptWithin(worker, common, at(frame));
    worker.finish();
  }
  pixelsThroughout_ = common ? pixelsUnder(worker, common) : static_cast<double>(size_.pixels());
  throughout_ = drifts_.empty() ? regions_ : worker.download(common);
}

Frame FieldOfView::at(int frame) const {
  Frame regions = regions_ ? worker_.upload(regions_) : Frame();
  if (drifts_.empty()) return regions;
  Transform all;
  for (const auto& drift : drifts_) all = all * drift->poses.at(frame).transform(size_);
  return keptWithin(worker_, worker_.run(op::MarkInside{size_, all.map()}), regions);
}

double FieldOfView::coveredShare(const Frame& objects) const {
  const Frame counted = throughout_ ? worker_.upload(throughout_) : Frame();
  return pixelsUnder(worker_, keptWithin(worker_, objects, counted)) / pixelsThroughout_;
}

}  // namespace cellreel
