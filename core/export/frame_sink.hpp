#pragma once

#include <memory>

#include "core/movie/movie.hpp"

namespace cellreel {

struct SinkSpec {
  Size size;
  /// UInt8, UInt16, UInt32 or Float32.
  SampleType type = SampleType::UInt16;
  int frames = 1;
  Calibration calibration;
  /// One line of JSON that says how the frames were made.
  std::string provenance;
};

/// An export in the making. Nothing appears under its name before `commit`.
class FrameSink {
 public:
  virtual ~FrameSink() = default;
  virtual void write(const void* samples) = 0;
  virtual void commit() = 0;
};

/// The name chooses the format: ImageJ TIFF (.tif) or OME-TIFF (.ome.tif).
std::unique_ptr<FrameSink> openSink(const Path& path, const SinkSpec& spec, bool overwrite);

}  // namespace cellreel
