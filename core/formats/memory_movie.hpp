#pragma once

#include <cstring>

#include "core/formats/movie.hpp"

namespace cellreel {

/// Grey host frames, flat or volumes, as a movie. Beyond their number it plays them back and forth.
class MemoryMovie final : public Movie {
 public:
  /// With several `channelNames`, the frames take turns among the channels.
  explicit MemoryMovie(std::vector<Frame> frames, int length = 0, std::vector<std::string> channelNames = {"Channel 0"})
      : frames_(std::move(frames)) {
    info_.channels = static_cast<int>(channelNames.size());
    info_.channelNames = std::move(channelNames);
    const Size size = frames_.front().size();
    info_.size = size.slice();
    info_.slices = size.depth;
    info_.usualSlice = Selection::volume;
    if (size.depth > 1) info_.calibration.zStepPx = size.zStep;
    info_.frames = length > 0 ? length : heldFrames();
    info_.sampleType = frames_.front().type() == PixelType::F32 ? SampleType::Float32 : SampleType::UInt16;
  }

  void read(Plane plane, const Frame& frame) const override {
    plane.time = mirrored(plane.time, heldFrames());
    const Frame& held = frames_[plane.time * info_.channels + plane.channel];
    std::memcpy(frame.data(), held.slice(plane.slice).data(), frame.bytes());
  }

 private:
  int heldFrames() const { return static_cast<int>(frames_.size()) / info_.channels; }

  std::vector<Frame> frames_;
};

}  // namespace cellreel
