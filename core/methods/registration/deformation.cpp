#include "core/methods/registration/deformation.hpp"

#include "core/compute/histogram.hpp"

namespace cellreel {
namespace {

/// Once cells have divided and changed places, matching them to the first frame would only distort them.
bool looksAlike(Worker& worker, const Frame& a, const Frame& b) {
  constexpr double leastCorrelation = 0.7;
  return meanProductOf(worker, a, b) >
         leastCorrelation * std::sqrt(meanProductOf(worker, a, a) * meanProductOf(worker, b, b));
}

}  // namespace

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
    // What is left is small, so the finest level is enough.
    const Frame movedBack = flow_.prepare(worker_, worker_.run(op::WarpByShifts{frame, total_})).front();
    if (looksAlike(worker_, first_.front(), movedBack))
      total_ = chained(flow_.between(worker_, {first_.front()}, {movedBack}), total_);
  }
  // The pyramid that goes may belong to another worker.
  worker_.finish();
  latest_ = pyramid;
}

op::ShiftField DeformationFollower::current() const {
  return {keptOnHost(worker_, worker_.run(op::ChainShifts{total_, {}, size_, keptSpacing_}).values), keptSpacing_};
}

}  // namespace cellreel
