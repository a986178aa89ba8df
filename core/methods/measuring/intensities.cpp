#include "core/methods/measuring/intensities.hpp"

namespace cellreel {
namespace {

/// The value at which the camera clips, as far as the type of its samples says.
float limitOf(SampleType type) {
  if (type == SampleType::UInt8) return UINT8_MAX;
  return type == SampleType::UInt16 ? UINT16_MAX : HUGE_VALF;
}

/// A 12-bit camera writes 16-bit files, may add an offset, and shows its limit only by reaching it: noise would not let
/// many pixels share the highest value otherwise.
bool reachesItsLimit(const MeasuredChannel& channel, u32 pixelsAtHighest) {
  constexpr u32 fewestPixels = 6;
  constexpr float lowestLimit = 1000;
  const bool usual = channel.limit == UINT16_MAX && (channel.highest == 4095 || channel.highest == 16383);
  const bool pilesUp = pixelsAtHighest >= fewestPixels && channel.highest >= lowestLimit && channel.noise >= 1;
  return usual || pilesUp || channel.highest >= channel.limit;
}

}  // namespace

ChannelSurvey::ChannelSurvey(Worker& worker, int number, const Frame& values, SampleType type, const Frame& bare)
    : channel_{.number = number, .values = values, .limit = limitOf(type)},
      rangeTable_(worker.run(op::FindRange{values})),
      range_(worker.fetchTable<ValueRange>(rangeTable_)),
      histogram_(std::in_place, worker, values, bare) {}

const MeasuredChannel& ChannelSurvey::result() {
  if (!histogram_) return channel_;
  channel_.highest = range_[0].high();
  if (const Histogram bare = histogram_->result(channel_.highest); !bare.isEmpty())
    std::tie(channel_.background, channel_.noise) = bare.background();
  histogram_.reset();
  return channel_;
}

IntensityMeasures::IntensityMeasures(Worker& worker, const op::Cells& cells, ChannelSurvey& survey)
    : worker_(worker),
      cells_(cells),
      survey_(survey),
      table_(worker.run(op::SumIntensities{cells, survey.values(), survey.rangeTable()})),
      sums_(worker.fetchTable<op::IntensitySums>(table_)) {
  const op::Spreads spreads = worker_.run(op::FindSpreads{cells_, survey_.values(), table_});
  medians_ = worker_.fetchTable<float>(spreads.medians);
  squares_ = worker_.fetchTable<op::UnitSum>(spreads.squares);
}

ColumnFill IntensityMeasures::fromSums() const {
  const MeasuredChannel& channel = survey_.result();
  const double background = channel.background;
  const bool clipped = reachesItsLimit(channel, sums_[0].saturated);
  return {{own("mean"), own("sum"), own("min"), own("max"), own("background"), own("corrected_mean"),
           own("corrected_sum"), own("saturated_pixels")},
          [this, background, clipped](int rank) {
            const op::IntensitySums& cell = sums_[rank];
            const double sum = cell.sum();
            const double mean = sum / cell.count;
            std::array<double, 8> values{mean,
                                         sum,
                                         cell.range.low(),
                                         cell.range.high(),
                                         background,
                                         mean - background,
                                         sum - background * cell.count,
                                         clipped ? cell.saturated : 0.0};
            if (cell.count == 0) values.fill(NAN);
            return values;
          }};
}

ColumnFill IntensityMeasures::fromSpreads() const {
  return {{own("median"), own("sd")}, [this](int rank) -> std::array<double, 2> {
            const op::IntensitySums& cell = sums_[rank];
            if (cell.count == 0) return {NAN, NAN};
            const bool varies = cell.range.high() > cell.range.low();
            return {medians_[rank],
                    varies ? op::spanOf(cell) * std::sqrt(squares_[rank].total(cell.count) / cell.count) : 0};
          }};
}

void IntensityMeasures::fillFrame(Columns& columns) const {
  columns.frame[own("background")] = survey_.result().background;
  for (const std::string& name : {own("mean"), own("corrected_mean")}) columns.frame[name] = columns.meanOf(name);
}

op::PairedChannel IntensityMeasures::paired() const {
  constexpr double noisesAbove = 3;
  const MeasuredChannel& channel = survey_.result();
  const bool known = std::isfinite(channel.background);
  return {channel.values.floats(), table_.data<const op::IntensitySums>(), known ? channel.background : 0,
          known ? noisesAbove * channel.noise : 0};
}

void IntensityMeasures::fillColocalisation(const IntensityMeasures& later, Columns& columns) const {
  const auto pairs =
      worker_.readTable<op::PairSums<op::UnitSum>>(worker_.run(op::SumPairs{cells_, paired(), later.paired()}));
  const MeasuredChannel& first = survey_.result();
  const MeasuredChannel& second = later.survey_.result();
  columns.fill(ofChannels("pearson", first.number, second.number), [&](int rank) {
    const auto& pair = pairs[rank];
    const auto mean = [&](op::UnitSum sum) {
      return static_cast<double>(sum.scaled) / static_cast<double>(pair.pixels.scaled);
    };
    const auto variance = [&](int which) { return mean(pair.squares[which]) - std::pow(mean(pair.values[which]), 2); };
    const double covariance = mean(pair.products) - mean(pair.values[0]) * mean(pair.values[1]);
    return variance(0) > 0 && variance(1) > 0 ? clamped(covariance / std::sqrt(variance(0) * variance(1)), -1.0, 1.0)
                                              : NAN;
  });

  if (!std::isfinite(first.background) || !std::isfinite(second.background)) return;
  const auto fillManders = [&](const std::string& name, int which) {
    columns.fill(name, [&](int rank) {
      return static_cast<double>(pairs[rank].sharedSignal[which].scaled) /
             static_cast<double>(pairs[rank].signal[which].scaled);
    });
  };
  fillManders(ofChannels("manders", first.number, second.number), 0);
  fillManders(ofChannels("manders", second.number, first.number), 1);
}

}  // namespace cellreel
