#include "core/methods/learning/network_input.hpp"

#include <algorithm>

#include "core/compute/blur.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/filter_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"

namespace cellreel {

GreyLevels::GreyLevels(Worker& worker, const Frame& frame) {
  constexpr int sampleCount = 12'000;
  const auto at = [](int row, double share) {
    return op::SelectKeys::Choice{row, static_cast<int>(share * sampleCount)};
  };
  using enum op::SampleScattered::Row;
  const std::vector<u32> keys = worker.readTable<u32>(
      worker.run(op::SelectKeys{worker.run(op::SampleScattered{frame, sampleCount}),
                                {at(Values, 0.5), at(Values, 0.01), at(Values, 0.998), at(Bends, 0.5)}}));
  const auto chosen = [&](int index) -> double { return fromOrderedKey(keys[index]); };
  median = chosen(0);
  span = chosen(2) - chosen(1);
  constexpr double medianBendOfNoise = 1.652;
  noise = chosen(3) / medianBendOfNoise;
}

double workingScaleFor(double diameter, Size size) {
  constexpr double largestScale = 3;
  constexpr double mostWorkingPixels = 1 << 30;
  const double scale = std::min(
      {workingDiameter / diameter, largestScale, std::sqrt(mostWorkingPixels / static_cast<double>(size.pixels()))});
  return scale > 0.85 && scale < 1.45 ? 1 : scale;
}

Size workingSizeOf(Size size, double scale) {
  return {static_cast<int>(std::ceil(size.width * scale)), static_cast<int>(std::ceil(size.height * scale))};
}

op::PixelMap scaledBy(double scale) {
  const auto factor = static_cast<float>(scale);
  return {factor, 0, (factor - 1) / 2, 0, factor, (factor - 1) / 2};
}

WorkingPlane::WorkingPlane(Worker& worker, const Frame& frame, double scale, double leastSpan) : reduced(frame) {
  if (!frame) return;
  // Every pixel must count towards the reduced ones, or their noise would stay.
  const int binning = frame.isVolume() ? 1 : greater(1, static_cast<int>(1 / scale));
  const double step = 1 / (scale * binning);
  if (binning > 1) reduced = worker.run(op::Shrink{frame, binning});
  const auto weightsFor = [](double pixels) {
    return gaussianWeights(pixels > 1.2 ? 0.35 * std::sqrt(pixels * pixels - 1) : 0);
  };
  if (step > 1.2)
    reduced = worker.run(
        op::Separable{reduced, weightsFor(step), weightsFor(frame.isVolume() ? step / frame.size().zStep : 0)});

  constexpr double noisesInASpan = 8;
  const GreyLevels levels(worker, reduced);
  // Where most pixels share one whole number, their noise cannot be measured.
  constexpr double countsInASpan = 12;
  const double ofRounding = frame.type() == PixelType::F32 || levels.span == 0 ? 0 : countsInASpan / binning;
  double span = std::max({levels.span, noisesInASpan * levels.noise, ofRounding, leastSpan});
  mostlyNoise = levels.span < greater(noisesInASpan * levels.noise, ofRounding);
  // A drawn picture may be flat but for a few cells.
  if (span == 0) span = greater<double>(1e-20, rangeOf(worker, reduced).high() - levels.median);
  plane = {reduced.floats(), scaledBy(step), static_cast<float>(levels.median), static_cast<float>(2 / span)};
}

}  // namespace cellreel
