#include "core/jobs/session/distribution.hpp"

#include "core/compute/histogram.hpp"

namespace cellreel {
namespace {

Contrast widened(double low, double high) {
  return {low, high > low ? high : low + greater(1.0, std::abs(low))};
}

}  // namespace

std::shared_ptr<const Distribution> distributionOf(Worker& worker, const Frame& frame) {
  constexpr int mostBins = 160;
  constexpr double clipped = 0.001;
  const Histogram histogram = histogramOf(worker, frame);
  HistogramSummary all;
  for (int level = 0; level < levelCount; ++level) all.add(level, histogram.counts[level]);
  // Whole levels to a bin, or the bars would ripple.
  const int levelsPerBin = divideUp(all.last - all.first + 1, mostBins);
  auto distribution = std::make_shared<Distribution>();
  distribution->counts.resize(divideUp(all.last - all.first + 1, levelsPerBin));
  for (int level = all.first; level <= all.last; ++level)
    distribution->counts[(level - all.first) / levelsPerBin] += histogram.counts[level];
  distribution->span =
      widened(histogram.scale.valueOf(all.first),
              histogram.scale.valueOf(all.first + static_cast<double>(levelsPerBin * distribution->counts.size())));
  distribution->automatic = {histogram.quantile(clipped), histogram.quantile(1 - clipped)};
  if (distribution->automatic.high <= distribution->automatic.low) distribution->automatic = distribution->span;
  return distribution;
}

std::shared_ptr<const Distribution> distributionOf(std::vector<double> values, double clippedShare) {
  constexpr int bins = 60;
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) values = {0};
  const auto [low, high] = std::ranges::minmax(values);
  Distribution distribution{widened(low, high), std::vector<double>(bins), widened(low, high)};
  for (const double value : values)
    ++distribution.counts[lesser(bins - 1, static_cast<int>(bins * (value - low) / (distribution.span.high - low)))];

  const auto ranked = [&](std::ptrdiff_t rank) {
    std::ranges::nth_element(values, values.begin() + rank);
    return values[rank];
  };
  const auto clipped = static_cast<std::ptrdiff_t>(clippedShare * static_cast<double>(values.size()));
  if (const Contrast most{ranked(clipped), ranked(std::ssize(values) - 1 - clipped)}; most.high > most.low)
    distribution.automatic = most;
  return std::make_shared<const Distribution>(distribution);
}

}  // namespace cellreel
