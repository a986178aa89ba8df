#pragma once

#include "core/formats/movie.hpp"

namespace cellreel {

/// One plane, or one tile of it.
struct CziSubblock {
  u64 offset = 0;
  SampleType type = SampleType::UInt16;
  /// 1, or 3 for blue, green and red.
  int samples = 1;
  int compression = 0;
  Size size;
  i64 left = 0;
  i64 top = 0;
  i64 time = 0;
  i64 channel = 0;
  i64 slice = 0;
  int tile = 0;
  /// Scene, block, view, illumination and rotation.
  std::array<int, 5> place{};
};

struct CziContents {
  /// Without the levels of a pyramid.
  std::vector<CziSubblock> subblocks;
  std::string xml;
  std::vector<double> stampsS;
  /// The file has no directory, and the segments were found one by one.
  bool recovered = false;
};

CziContents readCziContents(const BinaryFile& file);
/// Loads one sample of a subblock, with its corner at (left, top).
void readCziSubblock(const BinaryFile& file, const CziSubblock& subblock, int sample, const Frame& frame, int left,
                     int top);

}  // namespace cellreel
