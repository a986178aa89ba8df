#pragma once

#include <mutex>
#include "core/base/cache.hpp"
#include "core/compute/ops/cell_value_ops.hpp"
#include "core/methods/measuring/scene.hpp"

namespace cellreel {

/// The number of pairs grows with the square of the channels, so only the first are compared.
constexpr int mostPairedChannels = 6;

/// "pearson_ch0_ch1"
inline std::string ofChannels(const std::string& name, int first, int second) {
  return ofChannel(ofChannel(name, first), second);
}

/// The value at which the camera clips, as far as the type of its samples says.
float limitOf(SampleType type);

/// A channel's background under the mask `bare`, and its highest value. Making it starts the worker, which must finish
/// before `result`. The rule must outlive it, and so must `floors`, which keeps a fit for the next pass over the movie.
class ChannelSurvey {
 public:
  ChannelSurvey(Worker& worker, MeasuredChannel channel, const Frame& bare, const BackgroundRule& rule, Cache& floors);
  /// Without what `result` adds.
  const MeasuredChannel& channel() const { return channel_; }
  const Frame& rangeTable() const { return rangeTable_; }
  /// Safe from any thread.
  const MeasuredChannel& result();

 private:
  MeasuredChannel channel_;
  Frame rangeTable_;
  HostTable<ValueRange> range_;
  HostTable<op::BlockSample> blocks_;
  /// No `once_flag`, since a cancellation would leave that locked on Windows.
  std::unique_ptr<std::mutex> fitting_ = std::make_unique<std::mutex>();
  bool isFitted_ = false;
  const BackgroundRule* rule_;
  Cache* floors_;
};

/// Each cell's statistics in one channel. Making it starts the worker, which must finish before the rest.
class IntensityMeasures {
 public:
  IntensityMeasures(Worker& worker, const op::Cells& cells, ChannelSurvey& survey);
  /// It comes before the rest, and needs the cells' places.
  static void findBackgrounds(std::vector<IntensityMeasures>& channels, const Table& cells);
  std::vector<ColumnFill> ofCells() const;
  /// Once the cells are filled from the sums.
  void fillFrame(Columns& columns) const;
  /// Starts the worker, which must finish before they are filled.
  std::vector<ColumnFill> colocalisationWith(IntensityMeasures& later);
  bool isPaired() const { return survey_.channel().number.value_or(mostPairedChannels) < mostPairedChannels; }

 private:
  std::string own(const std::string& column) const { return survey_.channel().name.of(column); }
  ColumnFill fromSums() const;
  ColumnFill fromSpreads() const;
  op::PairedChannel paired();

  Worker& worker_;
  op::Cells cells_;
  ChannelSurvey& survey_;
  /// By rank. The corrected sums are the others where nothing corrects the channel.
  Frame correctedTable_;
  HostTable<op::IntensitySums> sums_;
  HostTable<op::IntensitySums> correctedSums_;
  HostTable<float> medians_;
  HostTable<op::UnitSum> squares_;
  std::vector<double> backgrounds_;
  /// Once a pair has needed them.
  Frame backgroundTable_;
};

}  // namespace cellreel
