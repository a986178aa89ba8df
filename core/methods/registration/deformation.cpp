#include "core/methods/registration/deformation.hpp"

namespace cellreel {

DeformationFollower::DeformationFollower(Worker& worker, const OpticalFlow& flow, Size size, int frameCount,
                                         bool anchored)
    : worker_(worker),
      flow_(flow),
      size_(size),
      anchored_(anchored),
      keptSpacing_(flow.spacing()),
      total_(op::ShiftField::over(worker, size, flow.spacing())) {
  constexpr std::size_t mostBytes = std::size_t{128} << 20U;
  while (frameCount * sizeof(op::Shift) * size.pixels() / keptSpacing_ / keptSpacing_ > mostBytes) keptSpacing_ *= 2;
  worker.clear(total_.values);
}

void DeformationFollower::follow(const Frame& frame, const OpticalFlow::Pyramid& pyramid) {
  if (first_.empty()) {
    first_ = latest_ = pyramid;
    return;
  }
  const auto chained = [&](const op::ShiftField& first, const op::ShiftField& second) {
    return worker_.run(op::ChainShifts{first, second, size_, flow_.spacing()});
  };
  total_ = chained(total_, flow_.between(worker_, latest_, pyramid));
  if (anchored_) {
    const Frame movedBack = worker_.run(op::WarpByShifts{frame, total_});
    total_ = chained(flow_.between(worker_, first_, flow_.prepare(worker_, movedBack)), total_);
  }
  // The pyramid that goes may belong to another worker.
  worker_.finish();
  latest_ = pyramid;
}

op::ShiftField DeformationFollower::current() const {
  return {keptOnHost(worker_, worker_.run(op::ChainShifts{total_, {}, size_, keptSpacing_}).values), keptSpacing_};
}

}  // namespace cellreel
