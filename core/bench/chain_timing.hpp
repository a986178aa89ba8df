#pragma once

#include "core/engine/binding.hpp"

namespace cellreel {

/// Times in milliseconds, one for each frame measured.
using Samples = std::vector<double>;

struct ChainTiming {
  std::vector<std::pair<std::string, Samples>> stages;
  /// All stages together.
  Samples chain;
  Samples upload;
  Samples download;
  /// From a frame in host memory to its result in host memory.
  Samples wall;
};

struct TimingLimits {
  int frames = 30;
  /// After this long, three frames are enough.
  double budgetMs = 3000;
};

/// Plays the frames back and forth with no cache, and times each after the temporal window has filled.
ChainTiming timeChain(Engine& engine, const std::vector<Frame>& frames, const Recipe& recipe, TimingLimits limits = {},
                      const std::stop_token& stop = {});

}  // namespace cellreel
