#pragma once

#include "core/engine/binding.hpp"

namespace cellreel {

/// Times in milliseconds, one for each frame measured.
using Samples = std::vector<double>;

struct RecipeTiming {
  std::vector<std::pair<std::string, Samples>> stages;
  /// All stages together.
  Samples allStages;
  Samples upload;
  Samples download;
  /// From a frame in host memory to its result in host memory.
  Samples wall;
  /// From the result on the backend to its cells' table on the host; empty for grey results.
  Samples measuring;
  /// The passes before the first frame, such as registration or tracking, shared out over the movie's frames.
  double analysisMsPerFrame = 0;
};

/// A few frames in memory, so that reading them takes no time.
struct Clip {
  /// A movie of any length that plays them back and forth.
  Source played(int length) const;

  /// They take turns among the channels.
  std::vector<Frame> frames;
  std::vector<std::string> channelNames{"Channel 0"};
  int channel = 0;
};

/// The first `count` frames: of the source's own channel, or of all if the recipe branches.
Clip clipOf(const Source& source, const Recipe& recipe, int count);

struct TimingLimits {
  int frames = 30;
  /// After this long, three frames are enough.
  double budgetMs = 3000;
  bool measures = false;
  /// Times each stage as other programs are timed: by the host's clock around a call that waits for its result.
  bool byHostClock = false;
};

/// Plays the clip with no cache, and times each after the temporal window has filled.
RecipeTiming timeRecipe(Engine& engine, const Clip& clip, const Recipe& recipe, TimingLimits limits = {},
                        const std::stop_token& stop = {});

}  // namespace cellreel
