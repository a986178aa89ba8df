#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cellreel {

/// The channel and slice that a recipe sees. Negative values name a mixture.
struct Selection {
  static constexpr int luminance = -1;
  static constexpr int maxProjection = -1;
  static constexpr int meanProjection = -2;
  /// All slices, as one frame.
  static constexpr int volume = -3;

  std::optional<int> channel;
  std::optional<int> z;

  /// This selection, with what it leaves open taken from `fallback`.
  Selection orElse(const Selection& fallback) const {
    return {channel ? channel : fallback.channel, z ? z : fallback.z};
  }
  bool operator==(const Selection&) const = default;
};

int parseChannel(std::string_view text);
int parseZ(std::string_view text);
std::string channelText(int channel);
std::string zText(int z);

}  // namespace cellreel
