#include "core/methods/classifying/exposure.hpp"

#include "core/base/statistics.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/methods/noise_model.hpp"

namespace cellreel {

Exposure Exposure::of(Worker& worker, const std::vector<int>& frames, const std::function<Frame(int)>& frameAt) {
  std::vector<double> backgrounds;
  std::vector<double> noises;
  std::vector<double> spans;
  for (const int number : frames) {
    const Frame frame = frameAt(number);
    const NoiseModel model = noiseModelOf(worker, frame);
    backgrounds.push_back(model.background);
    noises.push_back(model.noise);
    spans.push_back(histogramOf(worker, frame).quantile(0.995) - model.background);
  }
  return {median(backgrounds), median(noises), median(spans)};
}

// Another gain or bit depth scales the noise as it does the light, and another exposure scales it by the root of that.
GreyScaling GreyScaling::between(const Exposure& from, const Exposure& to) {
  const double ofNoise = to.noise / from.noise;
  const double ofSpan = to.span / from.span;
  if (!std::isfinite(ofNoise * ofSpan) || ofNoise <= 0 || ofSpan <= 0) return {};
  const auto hasChangedBy = [&](double ratio, double least) { return ofNoise > 1 ? ratio > least : ratio < 1 / least; };
  const bool hasNoBackground = std::abs(from.background) < 3 * from.noise && std::abs(to.background) < 3 * to.noise;
  const bool backgroundFollows = hasNoBackground || hasChangedBy(to.background / from.background, 1.05);
  // An empty well has no bright parts, and a full one a brighter dark. Only a vast change is surely the camera's.
  const bool spanFollows = hasChangedBy(ofSpan, 1.3) || hasChangedBy(ofNoise, 8);
  if (!hasChangedBy(ofNoise, 1.2) || !backgroundFollows || !spanFollows) return {};
  // Where the dark has been scaled as the noise has, offset and all, the file's numbers were only multiplied.
  const double ofBackground = to.background / from.background;
  const bool multiplied = !hasNoBackground && std::abs(std::log(ofBackground / ofNoise)) < 0.2;
  const auto [lowest, highest] = std::minmax({ofNoise / 1.2, ofNoise * 1.2, ofNoise * ofNoise});
  const double gain = multiplied ? ofBackground : clamped(ofSpan, lowest, highest);
  return {gain, to.background - gain * from.background};
}

Frame GreyScaling::apply(Worker& worker, const Frame& frame) const {
  return changesValues() ? worker.run(op::Combine{frame, {}, static_cast<float>(gain), static_cast<float>(offset)})
                         : frame;
}

}  // namespace cellreel
