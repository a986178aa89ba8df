#pragma once

#include "core/compute/histogram.hpp"
#include "core/compute/ops/cell_value_ops.hpp"
#include "core/methods/measuring/scene.hpp"

namespace cellreel {

/// The number of pairs grows with the square of the channels, so only the first are compared.
constexpr int mostPairedChannels = 6;

/// "pearson_ch0_ch1"
inline std::string ofChannels(const std::string& name, int first, int second) {
  return ofChannel(ofChannel(name, first), second);
}

/// A channel's background under the mask `bare`, and its highest value. Making it starts the worker, which must finish
/// before `result`.
class ChannelSurvey {
 public:
  ChannelSurvey(Worker& worker, int number, const Frame& values, SampleType type, const Frame& bare);
  const Frame& values() const { return channel_.values; }
  const Frame& rangeTable() const { return rangeTable_; }
  const MeasuredChannel& result();

 private:
  MeasuredChannel channel_;
  Frame rangeTable_;
  HostTable<ValueRange> range_;
  /// Until its result is in `channel_`.
  std::optional<PendingHistogram> histogram_;
};

/// Each cell's statistics in one channel. Making it starts the worker, which must finish before the rest.
class IntensityMeasures {
 public:
  IntensityMeasures(Worker& worker, const op::Cells& cells, ChannelSurvey& survey);
  ColumnFill fromSums() const;
  ColumnFill fromSpreads() const;
  /// Once the cells are filled from the sums.
  void fillFrame(Columns& columns) const;
  /// Waits for the worker.
  void fillColocalisation(const IntensityMeasures& later, Columns& columns) const;
  bool isPaired() const { return survey_.result().number < mostPairedChannels; }

 private:
  std::string own(const std::string& column) const { return ofChannel(column, survey_.result().number); }
  op::PairedChannel paired() const;

  Worker& worker_;
  op::Cells cells_;
  ChannelSurvey& survey_;
  Frame table_;
  HostTable<op::IntensitySums> sums_;
  HostTable<float> medians_;
  HostTable<op::UnitSum> squares_;
};

}  // namespace cellreel
