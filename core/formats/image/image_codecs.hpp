#pragma once

#include <string>

#include "core/formats/samples.hpp"

namespace cellreel {

/// Each gives no bytes where the image cannot be decoded. Transparency is dropped.
DecodedImage decodeJpeg(const std::string& encoded);
/// With `asLabels`, a palette of colours gives its indices, unless black is in it but is not the first.
DecodedImage decodePng(const std::string& encoded, bool asLabels);

/// Grey samples of 8 or 16 bits.
std::string encodePng(const void* samples, Size size, SampleType type);

}  // namespace cellreel
