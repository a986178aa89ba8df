#pragma once

#include "core/base/csv.hpp"

namespace cellreel {

/// The names of the channels that most of the movies have, or of two such lists the first.
Words usualChannelsOf(const std::vector<Words>& movies);

/// How a movie's channels are numbered so that each has the number that its name has in `usual`.
struct ChannelOrder {
  ChannelOrder(const Words& own, const Words& usual);

  /// For `MovieOptions::channelOrder`; empty if its own order serves.
  Words names;
  /// What was done, or nothing.
  std::string notice;
};

}  // namespace cellreel
