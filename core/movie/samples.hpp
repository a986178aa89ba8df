#pragma once

#include <string>

#include "core/frame/frame.hpp"

namespace cellreel {

/// A pixel as a file stores it.
enum class SampleType { UInt8, UInt16, UInt32, Int8, Int16, Int32, Float32, Float64 };

/// As NumPy spells it: "uint16".
std::string nameOf(SampleType type);
std::size_t bytesPerSample(SampleType type);

/// Unsigned 8- and 16-bit samples load as U16 and all others as F32, with their values unchanged.
PixelType loadedType(SampleType type);

/// Loads `count` samples in host byte order, `strideBytes` apart, into `frame` from (x, y) on.
void loadSamples(const void* samples, SampleType type, std::size_t strideBytes, int count, const Frame& frame, int x,
                 int y);

}  // namespace cellreel
