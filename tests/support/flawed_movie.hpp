#pragma once

#include "tests/support/support.hpp"

namespace cellreel::test {

/// Eight noisy frames of 200 × 160 with 20 nuclei, hot pixels, and 40 columns of zeros on the left. Frame 5 is dark.
inline Source flawedMovie() {
  Frames frames;
  for (int frame = 0; frame < 8; ++frame) {
    const Frame noise = randomFrame({200, 160}, PixelType::U16, frame, 20);
    frames.push_back(makeFrame(noise.size(), PixelType::U16, [&](int x, int y) -> double {
      if (x < 40) return 0;
      if (mixBits(y * 200 + x) % 900 == 0) return 30000;
      const double out = std::hypot(x % 40 - 20, y % 32 - 16);
      return 100 + noise.floats()(x, y) + (frame == 5 ? 0 : 400 * clamped(5 - out / 2, 0.0, 1.0));
    }));
  }
  return sourceOf(frames);
}

}  // namespace cellreel::test
