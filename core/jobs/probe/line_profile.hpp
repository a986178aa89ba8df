#pragma once

#include "core/base/column.hpp"
#include "core/formats/roi/shape.hpp"
#include "core/jobs/probe/raw_frames.hpp"

namespace cellreel {

/// Samples a line at every whole pixel of its length. Each value is the mean across the line's width.
class LineProfile {
 public:
  /// The line is in the movie's pixels.
  LineProfile(const Shape& line, const RawFrames& frames);

  /// From the line's start, in the movie's unit.
  const std::vector<double>& distances() const { return distances_; }
  /// "distance_um" or "distance_px"
  const Column& distanceColumn() const { return distanceColumn_; }
  /// NaN where nothing was recorded.
  std::vector<double> valuesIn(const RawFrame& frame) const;

 private:
  struct Sample {
    Point place;
    /// One pixel at right angles to the line.
    Point across;
  };

  int width_ = 1;
  std::vector<Sample> samples_;
  std::vector<double> distances_;
  Column distanceColumn_;
};

/// In the movie's unit.
double lengthOf(const Shape& line, const MovieInfo& movie);

/// A line's profile in each frame, from the top down.
struct Kymograph {
  Kymograph(RawFrames& frames, Shape along, int ofChannel, FrameRange over);

  /// As a table if the name ends in .csv, and otherwise as an image.
  void save(const Path& path, const MovieInfo& movie, bool overwrite) const;

  Shape line;
  int channel;
  FrameRange range;
  LineProfile profile;
  /// Floats in host memory.
  Frame image;
};

}  // namespace cellreel
