#pragma once

#include "core/formats/samples.hpp"

namespace cellreel {

/// jxrlib aborts or crashes on some damaged data, so a program of its own decodes. It reads this and the encoded
/// bytes. It answers with the samples, or else it ends.
struct JpegXrRequest {
  u64 encodedBytes = 0;
  int width = 0;
  int height = 0;
  int samples = 0;
  int sampleBytes = 0;

  std::size_t decodedBytes() const { return Size{width, height}.pixels() * samples * sampleBytes; }
};

/// No bytes unless it has the type and samples of `like`. It is cut or padded to that size, from which writers stray.
DecodedImage decodeJpegXr(const std::string& encoded, DecodedImage like);

}  // namespace cellreel
