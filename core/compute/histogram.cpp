#include "core/compute/histogram.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/statistics.hpp"
#include "core/compute/ops/measure_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"

namespace cellreel {

bool Histogram::isEmpty() const {
  return std::ranges::all_of(counts, std::logical_not());
}

double Histogram::quantile(double share) const {
  const double wanted =
      greater(1.0, share * static_cast<double>(std::accumulate(counts.begin(), counts.end(), u64{0})));
  u64 seen = 0;
  for (std::size_t level = 0; level < counts.size(); ++level) {
    seen += counts[level];
    if (static_cast<double>(seen) >= wanted) return scale.valueOf(static_cast<double>(level));
  }
  return scale.low;
}

double Histogram::mean() const {
  HistogramSummary all;
  for (int level = 0; level < std::ssize(counts); ++level) all.add(level, counts[level]);
  return scale.valueOf(static_cast<double>(all.sum) / static_cast<double>(greater<u64>(all.count, 1)));
}

std::pair<double, double> Histogram::background() const {
  if (isEmpty()) return {scale.low, scale.step / 2};
  const auto levels = static_cast<int>(counts.size());
  std::vector<u64> running(levels);
  std::inclusive_scan(counts.begin(), counts.end(), running.begin(), std::plus<u64>(), u64{0});
  const auto levelAt = [&](double pixels) {
    return static_cast<int>(std::ranges::lower_bound(running, greater<u64>(1, static_cast<u64>(pixels))) -
                            running.begin());
  };
  // Start from what Otsu's rule calls dark, then let the population grow to three spreads above its median.
  const int split = chooseLevel(LevelRule::Otsu, counts.data(), nullptr, levels);
  int top = split == noLevel ? levels - 1 : split;
  int middle = 0;
  int spread = 0;
  for (int round = 0; round < 12; ++round) {
    const auto pixels = static_cast<double>(running[top]);
    middle = levelAt(0.5 * pixels);
    spread = middle - levelAt(0.1587 * pixels);
    top = lesser(levels - 1, middle + 3 * greater(spread, 1));
  }
  return {scale.valueOf(middle), greater(static_cast<double>(spread), 0.5) * scale.step};
}

double meanProductOf(Worker& worker, const Frame& a, const Frame& b, int dx, int dy) {
  const auto parts = worker.readTable<double>(worker.run(op::MeanProduct{a, b, dx, dy}));
  return std::accumulate(parts.begin(), parts.end(), 0.0);
}

double skewOf(Worker& worker, const Frame& frame) {
  return meanProductOf(worker, frame, worker.run(op::Multiply{frame, frame}));
}

double spreadOf(Worker& worker, const Frame& frame) {
  const Frame centred = worker.run(op::Combine{frame, {}, 1, static_cast<float>(-histogramOf(worker, frame).mean())});
  return std::sqrt(meanProductOf(worker, centred, centred));
}

PendingHistogram::PendingHistogram(Worker& worker, const Frame& frame, const Frame& mask, const Frame& range)
    : worker_(worker), frame_(frame), mask_(mask) {
  const auto [binned, counts] = worker.run(op::CountLevelsWhere{frame, mask, range});
  counts_ = worker.fetchTable<u32>(counts);
  if (frame.type() != PixelType::U16) scale_ = worker.fetchTable<LevelScale>(binned.scale);
}

Histogram PendingHistogram::asCounted() const {
  return {{counts_.values().begin(), counts_.values().end()}, scale_[0]};
}

Histogram PendingHistogram::result(float highest) const {
  if (frame_.type() == PixelType::U16) {
    const auto used = counts_.values().first(static_cast<std::size_t>(lesser<float>(highest + 1, levelCount)));
    return {{used.begin(), used.end()}, {}};
  }
  Histogram histogram = asCounted();
  // A few wild floats crowd all others into a few levels. They then count as the ends of a narrower range.
  constexpr int mostRounds = 8;
  constexpr double fewestLevels = 64;
  for (int round = 0; frame_.type() == PixelType::F32 && round < mostRounds; ++round) {
    const double margin = fewestLevels * histogram.scale.step;
    const double low = histogram.quantile(0.005);
    const double high = histogram.quantile(0.995);
    if (high - low >= margin) break;
    const auto narrower = ValueRange::between(static_cast<float>(greater(histogram.scale.low, low - margin)),
                                              static_cast<float>(high + margin));

    // A frame that is flat but for a few pixels has nothing else to show.
    if (round + 1 == mostRounds || narrower.low() >= narrower.high()) return asCounted();
    const PendingHistogram closer(worker_, frame_, mask_, worker_.uploadTable<ValueRange>({narrower}));
    worker_.finish();
    histogram = closer.asCounted();
  }
  return histogram;
}

Histogram histogramOf(Worker& worker, const Frame& frame, const Frame& mask) {
  const PendingHistogram pending(worker, frame, mask);
  worker.finish();
  return pending.result();
}

ValueRange rangeOf(Worker& worker, const Frame& frame) {
  return worker.readTable<ValueRange>(worker.run(op::FindRange{frame})).front();
}

double noiseOf(Worker& worker, const Frame& frame) {
  constexpr double meanOfHalfNormal = 0.7979;
  const Histogram residue = histogramOf(worker, worker.run(op::NoiseResidue{frame.stacked()}));
  // Dim or clipped frames are flat in most places, which puts the median at 0.
  const double middle = residue.quantile(0.5);
  return middle > 0 ? middle / medianOfHalfNormal : residue.mean() / meanOfHalfNormal;
}

}  // namespace cellreel
