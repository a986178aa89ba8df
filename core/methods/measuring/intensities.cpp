#include "core/methods/measuring/intensities.hpp"
#include "core/base/parallel.hpp"

namespace cellreel {
namespace {

/// A 12-bit camera writes 16-bit files, may add an offset, and shows its limit only by reaching it: noise would not let
/// many pixels share the highest value otherwise.
bool reachesItsLimit(const MeasuredChannel& channel, u32 pixelsAtHighest) {
  constexpr u32 fewestPixels = 6;
  constexpr float lowestLimit = 1000;
  const bool usual = channel.limit == UINT16_MAX && (channel.highest == 4095 || channel.highest == 16383);
  const bool pilesUp =
      pixelsAtHighest >= fewestPixels && channel.highest >= lowestLimit && channel.background.noise >= 1;
  return usual || pilesUp || channel.highest >= channel.limit;
}

std::optional<Floor> keptFloorOf(Cache& floors, std::span<const op::BlockSample> blocks, Size size) {
  const Key content = Key::of({reinterpret_cast<const char*>(blocks.data()), blocks.size_bytes()});
  const Key key = keyOf("floor", content, size.width, size.height);
  if (const auto kept = floors.find<std::optional<Floor>>(key)) return *kept;
  const auto floor = std::make_shared<const std::optional<Floor>>(floorOf(blocks, size));
  floors.keep(key, floor, 2 * sizeof(Floor));
  return *floor;
}

}  // namespace

float limitOf(SampleType type) {
  if (type == SampleType::UInt8) return UINT8_MAX;
  return type == SampleType::UInt16 ? UINT16_MAX : HUGE_VALF;
}

ChannelSurvey::ChannelSurvey(Worker& worker, MeasuredChannel channel, const Frame& bare, const BackgroundRule& rule,
                             Cache& floors)
    : channel_(std::move(channel)),
      rangeTable_(worker.run(op::FindRange{channel_.values})),
      range_(worker.fetchTable<ValueRange>(rangeTable_)),
      blocks_(worker.fetchTable<op::BlockSample>(worker.run(op::SampleBlocks{channel_.corrected, bare}))),
      rule_(&rule),
      floors_(&floors) {}

const MeasuredChannel& ChannelSurvey::result() {
  const std::scoped_lock lock(*fitting_);
  if (!isFitted_) {
    channel_.highest = range_[0].high();
    channel_.background = rule_->from(keptFloorOf(*floors_, blocks_.values(), channel_.values.size()));
    isFitted_ = true;
  }
  return channel_;
}

IntensityMeasures::IntensityMeasures(Worker& worker, const op::Cells& cells, ChannelSurvey& survey)
    : worker_(worker), cells_(cells), survey_(survey) {
  const MeasuredChannel& channel = survey.channel();
  const Frame table = worker.run(op::SumIntensities{cells, channel.values, survey.rangeTable()});
  sums_ = worker.fetchTable<op::IntensitySums>(table);
  correctedTable_ = channel.isCorrected() ? worker.run(op::SumIntensities{cells, channel.corrected}) : table;
  correctedSums_ = channel.isCorrected() ? worker.fetchTable<op::IntensitySums>(correctedTable_) : sums_;
  if (!channel.wantsSpreads) return;
  const op::Spreads spreads = worker_.run(op::FindSpreads{cells_, channel.values, table});
  medians_ = worker_.fetchTable<float>(spreads.medians);
  squares_ = worker_.fetchTable<op::UnitSum>(spreads.squares);
}

void IntensityMeasures::findBackgrounds(std::vector<IntensityMeasures>& channels, const Table& cells) {
  constexpr int cellsWorthAThread = 500;
  const std::size_t x = cells.indexOf("x_px");
  const std::size_t y = cells.indexOf("y_px");
  for (IntensityMeasures& channel : channels) {
    channel.survey_.result();
    channel.backgrounds_.resize(cells.rowCount() + 1);
  }
  parallelInStretches(static_cast<int>(cells.rowCount()), cellsWorthAThread, [&](int first, int end) {
    for (IntensityMeasures& channel : channels) {
      const SmoothField& field = channel.survey_.result().background.field;
      for (int row = first; row < end; ++row)
        channel.backgrounds_[row + 1] = field.at({cells.at(row, x), cells.at(row, y)});
    }
  });
}

ColumnFill IntensityMeasures::fromSums() const {
  const bool clipped = reachesItsLimit(survey_.result(), sums_[0].saturated);
  return {{own("mean"), own("sum"), own("min"), own("max"), own("background"), own("corrected_mean"),
           own("corrected_sum"), own("saturated_pixels")},
          [this, clipped](int rank) {
            const op::IntensitySums& cell = sums_[rank];
            const op::IntensitySums& corrected = correctedSums_[rank];
            const double sum = cell.sum();
            const double aboveBackground = corrected.sum() - backgrounds_[rank] * corrected.count;
            std::array<double, 8> values{sum / cell.count,   sum,
                                         cell.range.low(),   cell.range.high(),
                                         backgrounds_[rank], aboveBackground / corrected.count,
                                         aboveBackground,    clipped ? cell.saturated : 0.0};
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

std::vector<ColumnFill> IntensityMeasures::ofCells() const {
  if (!survey_.channel().wantsSpreads) return {fromSums()};
  return {fromSums(), fromSpreads()};
}

void IntensityMeasures::fillFrame(Columns& columns) const {
  columns.frame[own("background")] = survey_.result().background.level;
  for (const std::string& name : {own("mean"), own("corrected_mean")}) columns.frame[name] = columns.meanOf(name);
}

op::PairedChannel IntensityMeasures::paired() {
  constexpr double noisesAbove = 3;
  if (!backgroundTable_) {
    std::vector<float> known(backgrounds_.size());
    std::ranges::transform(backgrounds_, known.begin(), [](double level) { return std::isfinite(level) ? level : 0; });
    backgroundTable_ = worker_.uploadTable(known);
  }
  const MeasuredChannel& channel = survey_.result();
  return {channel.corrected.floats(), correctedTable_.data<const op::IntensitySums>(),
          backgroundTable_.data<const float>(), std::fmax(0, noisesAbove * channel.background.noise)};
}

std::vector<ColumnFill> IntensityMeasures::colocalisationWith(IntensityMeasures& later) {
  const auto pairs =
      worker_.fetchTable<op::PairSums<op::UnitSum>>(worker_.run(op::SumPairs{cells_, paired(), later.paired()}));
  const auto ratioOf = [](op::UnitSum part, op::UnitSum whole) {
    return static_cast<double>(part.scaled) / static_cast<double>(whole.scaled);
  };
  const auto pearson = [=](int rank) -> std::array<double, 1> {
    const auto& pair = pairs[rank];
    const auto mean = [&](op::UnitSum sum) { return ratioOf(sum, pair.pixels); };
    const auto variance = [&](int which) { return mean(pair.squares[which]) - std::pow(mean(pair.values[which]), 2); };
    const double covariance = mean(pair.products) - mean(pair.values[0]) * mean(pair.values[1]);
    const bool varies = variance(0) > 0 && variance(1) > 0;
    return {varies ? clamped(covariance / std::sqrt(variance(0) * variance(1)), -1.0, 1.0) : NAN};
  };
  const auto manders = [=](int rank) {
    const auto& pair = pairs[rank];
    return std::array{ratioOf(pair.sharedSignal[0], pair.signal[0]), ratioOf(pair.sharedSignal[1], pair.signal[1])};
  };

  const MeasuredChannel& first = survey_.result();
  const MeasuredChannel& second = later.survey_.result();
  std::vector<ColumnFill> fills{{{ofChannels("pearson", *first.number, *second.number)}, pearson}};
  if (std::isfinite(first.background.level) && std::isfinite(second.background.level))
    fills.push_back(
        {{ofChannels("manders", *first.number, *second.number), ofChannels("manders", *second.number, *first.number)},
         manders});
  return fills;
}

}  // namespace cellreel
