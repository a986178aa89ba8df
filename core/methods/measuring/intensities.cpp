#include "core/methods/measuring/intensities.hpp"

#include "core/base/statistics.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/cell_value_ops.hpp"
#include "core/compute/ops/measure_ops.hpp"

namespace cellreel {
namespace {

/// The value at which the camera clips, as far as the type of its samples says.
float limitOf(SampleType type) {
  if (type == SampleType::UInt8) return UINT8_MAX;
  return type == SampleType::UInt16 ? UINT16_MAX : HUGE_VALF;
}

/// A 12-bit camera writes 16-bit files, may add an offset, and shows its limit only by reaching it: noise would not let
/// many pixels share the highest value otherwise.
bool reachesItsLimit(const MeasuredChannel& channel, std::span<const op::IntensitySums> sums) {
  constexpr u32 fewestPixels = 6;
  constexpr float lowestLimit = 1000;
  u32 pixels = 0;
  for (const op::IntensitySums& cell : sums) pixels += cell.saturated;
  const bool usual = channel.limit == UINT16_MAX && (channel.highest == 4095 || channel.highest == 16383);
  const bool pilesUp = pixels >= fewestPixels && channel.highest >= lowestLimit && channel.noise >= 1;
  return usual || pilesUp || channel.highest >= channel.limit;
}

/// A channel with the sums of its cells, on the backend and on the host.
struct SummedChannel {
  MeasuredChannel channel;
  Frame table;
  HostTable<op::IntensitySums> sums;

  op::PairedChannel paired() const {
    constexpr double noisesAbove = 3;
    const bool known = std::isfinite(channel.background);
    return {channel.values.floats(), table.data<const op::IntensitySums>(), known ? channel.background : 0,
            known ? noisesAbove * channel.noise : 0};
  }
};

void measureOneChannel(Worker& worker, const op::Cells& cells, const SummedChannel& summed, Columns& columns) {
  const op::Spreads spreads = worker.run(op::FindSpreads{cells, summed.channel.values, summed.table});
  const auto medians = worker.fetchTable<float>(spreads.medians);
  const auto squares = worker.fetchTable<op::UnitSum>(spreads.squares);
  worker.finish();
  const std::span<const op::IntensitySums> sums = summed.sums.values();
  const double background = summed.channel.background;
  const auto named = [&](const char* name) { return ofChannel(name, summed.channel.number); };
  const auto fill = [&](const char* name, const auto& valueOf) {
    columns.fill(named(name), cells.count,
                 [&](int rank) { return sums[rank].count > 0 ? static_cast<double>(valueOf(rank)) : NAN; });
  };
  fill("mean", [&](int rank) { return sums[rank].sum() / sums[rank].count; });
  fill("sum", [&](int rank) { return sums[rank].sum(); });
  fill("min", [&](int rank) { return sums[rank].range.low(); });
  fill("max", [&](int rank) { return sums[rank].range.high(); });
  fill("background", [&](int /*rank*/) { return background; });
  fill("corrected_mean", [&](int rank) { return sums[rank].sum() / sums[rank].count - background; });
  fill("corrected_sum", [&](int rank) { return sums[rank].sum() - background * sums[rank].count; });
  const bool clipped = reachesItsLimit(summed.channel, sums);
  fill("saturated_pixels", [&](int rank) { return clipped ? sums[rank].saturated : 0; });
  fill("median", [&](int rank) { return medians[rank]; });
  fill("sd", [&](int rank) {
    return op::spanOf(sums[rank]) * std::sqrt(squares[rank].total(sums[rank].count) / sums[rank].count) *
           (sums[rank].range.high() > sums[rank].range.low() ? 1 : 0);
  });

  columns.frame[named("background")] = background;
  for (const char* name : {"mean", "corrected_mean"})
    columns.frame[named(name)] = meanOfFinite(columns.cells.at(named(name)));
}

void measurePair(Worker& worker, const op::Cells& cells, const SummedChannel& a, const SummedChannel& b,
                 Columns& columns) {
  const auto pairs =
      worker.readTable<op::PairSums<op::UnitSum>>(worker.run(op::SumPairs{cells, a.paired(), b.paired()}));
  const int first = a.channel.number;
  const int second = b.channel.number;
  columns.fill(ofChannels("pearson", first, second), cells.count, [&](int rank) {
    const auto& pair = pairs[rank];
    const auto mean = [&](op::UnitSum sum) {
      return static_cast<double>(sum.scaled) / static_cast<double>(pair.pixels.scaled);
    };
    const auto variance = [&](int own) { return mean(pair.squares[own]) - std::pow(mean(pair.values[own]), 2); };
    const double covariance = mean(pair.products) - mean(pair.values[0]) * mean(pair.values[1]);
    return variance(0) > 0 && variance(1) > 0 ? clamped(covariance / std::sqrt(variance(0) * variance(1)), -1.0, 1.0)
                                              : NAN;
  });

  if (!std::isfinite(a.channel.background) || !std::isfinite(b.channel.background)) return;
  const auto fillManders = [&](const std::string& name, int own) {
    columns.fill(name, cells.count, [&](int rank) {
      return static_cast<double>(pairs[rank].sharedSignal[own].scaled) /
             static_cast<double>(pairs[rank].signal[own].scaled);
    });
  };
  fillManders(ofChannels("manders", first, second), 0);
  fillManders(ofChannels("manders", second, first), 1);
}

}  // namespace

MeasuredChannel surveyChannel(Worker& worker, int number, const Frame& values, SampleType type, const Frame& bare) {
  const auto range = worker.fetchTable<ValueRange>(worker.run(op::FindRange{values}));
  const auto ofBare = worker.fetchTable<op::Extent>(worker.run(op::FindExtent{values, bare}));
  const Histogram histogram = histogramOf(worker, values, bare);
  MeasuredChannel channel{number, values, NAN, NAN, limitOf(type), range[0].high()};
  if (ofBare[0].count > 0) std::tie(channel.background, channel.noise) = histogram.background();
  return channel;
}

void measureIntensities(Worker& worker, const op::Cells& cells, const std::vector<MeasuredChannel>& channels,
                        Columns& columns) {
  std::vector<SummedChannel> earlier;
  for (const MeasuredChannel& channel : channels) {
    const Frame table = worker.run(op::SumIntensities{cells, channel.values, channel.highest});
    const SummedChannel summed{channel, table, worker.fetchTable<op::IntensitySums>(table)};
    measureOneChannel(worker, cells, summed, columns);
    if (channel.number >= mostPairedChannels) continue;
    for (const SummedChannel& other : earlier) measurePair(worker, cells, other, summed, columns);
    earlier.push_back(summed);
  }
}

}  // namespace cellreel
