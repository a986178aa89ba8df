#pragma once

#include "core/base/json.hpp"
#include "core/formats/movie.hpp"

namespace cellreel {

/// One image that was made from many frames.
struct StillImage {
  /// Floats in host memory, and the movie's channel that each comes from.
  std::vector<Frame> planes;
  std::vector<int> channels;
  Calibration calibration;
  /// It goes into the provenance.
  Json origin;
};

/// Throws unless the name ends as a format that holds such an image does, and is not the movie's.
void requireStillName(const Path& path, const MovieInfo& movie);
void writeStill(const StillImage& image, const Path& path, const MovieInfo& movie, bool overwrite);

}  // namespace cellreel
