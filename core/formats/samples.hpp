#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/compute/frame.hpp"
#include "core/formats/binary_file.hpp"

namespace cellreel {

/// A pixel as a file stores it.
enum class SampleType { UInt8, UInt16, UInt32, Int8, Int16, Int32, Float32, Float64, UInt64, Int64 };

/// As NumPy spells it: "uint16".
std::string nameOf(SampleType type);
std::optional<SampleType> sampleTypeNamed(std::string_view name);
std::size_t bytesPerSample(SampleType type);
/// Unsigned 8- and 16-bit samples load as U16 and all others as F32, with their values unchanged.
PixelType loadedType(SampleType type);

/// One sample, with all the digits that a frame of floats would lose.
double sampleAt(const void* bytes, SampleType type, bool bigEndian);

/// How a rectangle of samples lies in a run of bytes.
struct SampleGrid {
  SampleType type = SampleType::UInt16;
  Size size;
  u64 pixelStride = 0;
  u64 rowStride = 0;
  bool bigEndian = false;

  /// Rows without padding, of pixels with `samples` interleaved samples each.
  static SampleGrid dense(SampleType type, Size size, int samples = 1, bool bigEndian = false) {
    const u64 pixel = samples * bytesPerSample(type);
    return {type, size, pixel, pixel * size.width, bigEndian};
  }
  /// From the first byte of the first sample to the last of the last.
  u64 spanBytes() const {
    return (size.height - 1) * rowStride + (size.width - 1) * pixelStride + bytesPerSample(type);
  }
};

/// Loads the grid into `frame` with its first sample at (left, top). What lies beyond the frame is left out.
void loadGrid(const void* samples, const SampleGrid& grid, const Frame& frame, int left = 0, int top = 0);
/// The same, from a file.
void readGrid(const BinaryFile& file, u64 offset, const SampleGrid& grid, const Frame& frame, int left = 0,
              int top = 0);

struct DecodedImage {
  Size size;
  SampleType type = SampleType::UInt8;
  /// 1, or 3 for red, green and blue, interleaved.
  int samples = 1;
  std::vector<u8> bytes;

  void load(int sample, const Frame& frame, int left = 0, int top = 0) const {
    loadGrid(&bytes.at(sample * bytesPerSample(type)), SampleGrid::dense(type, size, samples), frame, left, top);
  }
};

}  // namespace cellreel
