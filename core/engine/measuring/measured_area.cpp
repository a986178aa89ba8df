#include "core/engine/measuring/measured_area.hpp"

#include "core/compute/ops/measure_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/compute/slices.hpp"
#include "core/methods/measuring/shapes.hpp"

namespace cellreel {

MeasuredArea::MeasuredArea(const Plan& plan)
    : size_(plan.framing().size), frameCount_(plan.source().frameCount()), regions_(plan.included()) {
  for (const auto& stage : plan.stages())
    if (stage->findings.get<Drift>() || (!moves_.empty() && stage->enabled && stage->type->geometry.reframe))
      moves_.push_back(stage);
}

Frame MeasuredArea::recordedAt(Worker& worker, int frame) const {
  if (moves_.empty()) return {};
  // Labels are the kind that is empty beyond the frame.
  Frame recorded = worker.run(op::OneObject{moves_.front()->framing.size});
  for (const auto& stage : moves_) {
    if (const auto drift = stage->findings.get<Drift>()) {
      recorded = drift->undo(worker, frame, recorded);
      continue;
    }
    const Framing inner = stage->type->geometry.reframe(stage->arguments, recorded.size().slice());
    recorded = reframed(worker, recorded, inner);
  }
  return worker.run(op::Convert{recorded, PixelType::U8});
}

Frame MeasuredArea::at(Worker& worker, int frame) const {
  const Frame regions = regions_ ? worker.upload(regions_) : Frame();
  return moves_.empty() ? regions : keptWithin(worker, recordedAt(worker, frame), regions);
}

void MeasuredArea::findCommonPart(Worker& worker) {
  Frame common = at(worker, 0);
  const bool changes = std::ranges::any_of(moves_, [](const std::shared_ptr<const BoundStage>& stage) {
    const auto drift = stage->findings.get<Drift>();
    return drift && !drift->isSteady();
  });
  for (int frame = 1; changes && frame < frameCount_; ++frame) {
    common = keptWithin(worker, common, at(worker, frame));
    worker.finish();
  }
  pixelsThroughout_ = common ? pixelsUnder(worker, common) : static_cast<double>(size_.pixels());
  throughout_ = moves_.empty() ? regions_ : worker.download(common);
}

HostTable<op::Extent> MeasuredArea::fetchCovered(Worker& worker, const Frame& objects) const {
  const Frame counted = throughout_ ? worker.upload(throughout_) : Frame();
  return fetchPixelsUnder(worker, keptWithin(worker, objects, counted));
}

}  // namespace cellreel
