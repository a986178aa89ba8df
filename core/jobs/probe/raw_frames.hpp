#pragma once

#include "core/engine/binding.hpp"
#include "core/engine/measuring/measured_area.hpp"
#include "core/formats/frame_range.hpp"

namespace cellreel {

/// One channel at one time, in host memory.
struct RawFrame {
  /// Nothing for a frame that is missing or marked as bad.
  Frame values;
  /// The mask of the pixels that registration did not shift in; nothing for all.
  Frame recorded;

  /// NaN for a pixel that was not recorded.
  float at(int x, int y) const {
    const bool known = values && values.size().contains(x, y) && (!recorded || recorded.view<u8>()(x, y) != 0);
    return known ? values.floats()(x, y) : NAN;
  }
  /// Bilinear. Within the outer half of the outermost pixels, these repeat.
  double at(Point point) const;
};

/// The stages that decide where the pixels lie.
Recipe upToTheLastMove(const Recipe& recipe);

/// The pixels that tables measure: unfiltered, but registered, cropped and resampled as the recipe says.
class RawFrames {
 public:
  /// Of a volume, they are those of `slice`.
  RawFrames(Lane& lane, const Source& source, const Recipe& recipe, Progress progress = {}, int slice = 0);

  const MovieInfo& info() const { return plan_.source().info(); }
  Framing framing() const {
    Framing flat = plan_.framing();
    flat.size = flat.size.slice();
    return flat;
  }
  RawFrame at(int channel, int frame);
  /// Calls `take` for each frame of the range, and reports that as `task`.
  void forEach(int channel, FrameRange range, const std::string& task,
               const std::function<void(int frame, const RawFrame&)>& take);

 private:
  Lane& lane_;
  Progress progress_;
  int slice_;
  Plan plan_;
  MeasuredArea area_;
};

}  // namespace cellreel
