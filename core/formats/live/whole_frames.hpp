#pragma once

#include "core/base/key.hpp"
#include "core/formats/movie.hpp"

namespace cellreel {

/// Tells how many frames of a recording are written to their end. A file may have its full size before its pixels, and
/// a Zarr store its full shape before its chunks, so that a frame can be read says little.
class WholeFrames {
 public:
  /// Call it at intervals, with the recording as it then is. A frame is whole once a later one has begun. The latest
  /// is whole if it reads to its end, and as it did in the call before.
  int countIn(const Movie& movie);
  /// False if the recording was started again, its files have fallen into another order, or a missing frame has come.
  bool areStillIn(const Movie& movie) const;

 private:
  bool hasSettled(const Movie& movie, int frame);

  int count_ = 0;
  Key lastWhole_;
  std::vector<int> missing_;
  Key latestPixels_;
};

}  // namespace cellreel
