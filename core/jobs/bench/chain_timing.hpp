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
  /// From the result on the backend to its cells' table on the host; empty for grey results.
  Samples measuring;
  /// The passes before the first frame, such as registration or tracking, shared out over the movie's frames.
  double analysisMsPerFrame = 0;
};

struct TimingLimits {
  int frames = 30;
  /// After this long, three frames are enough.
  double budgetMs = 3000;
  bool measures = false;
};

/// Plays the frames back and forth with no cache, and times each after the temporal window has filled.
ChainTiming timeChain(Engine& engine, const std::vector<Frame>& frames, const Recipe& recipe, TimingLimits limits = {},
                      const std::stop_token& stop = {});

}  // namespace cellreel
