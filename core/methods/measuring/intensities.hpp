#pragma once

#include "core/methods/measuring/scene.hpp"

namespace cellreel {

/// The number of pairs grows with the square of the channels, so only the first are compared.
constexpr int mostPairedChannels = 6;

/// "pearson_ch0_ch1"
inline std::string ofChannels(const std::string& name, int first, int second) {
  return ofChannel(ofChannel(name, first), second);
}

/// Finds a channel's background under the mask `bare`, and its highest value.
MeasuredChannel surveyChannel(Worker& worker, int number, const Frame& values, SampleType type, const Frame& bare);

/// Each cell's statistics in each channel, and its colocalisation in each pair of them.
void measureIntensities(Worker& worker, const op::Cells& cells, const std::vector<MeasuredChannel>& channels,
                        Columns& columns);

}  // namespace cellreel
