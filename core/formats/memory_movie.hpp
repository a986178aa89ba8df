#pragma once

#include <cstring>

#include "core/formats/movie.hpp"

namespace cellreel {

/// Grey host frames as a movie. Beyond their number it plays them back and forth.
class MemoryMovie final : public Movie {
 public:
  explicit MemoryMovie(std::vector<Frame> frames, int length = 0) : frames_(std::move(frames)) {
    info_.size = frames_.front().size();
    info_.frames = length > 0 ? length : static_cast<int>(frames_.size());
    info_.sampleType = frames_.front().type() == PixelType::F32 ? SampleType::Float32 : SampleType::UInt16;
  }

  void read(Plane plane, const Frame& frame) const override {
    std::memcpy(frame.data(), frames_[mirrored(plane.time, static_cast<int>(frames_.size()))].data(), frame.bytes());
  }

 private:
  std::vector<Frame> frames_;
};

}  // namespace cellreel
