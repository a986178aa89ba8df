#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/movie/samples.hpp"

namespace cellreel {

struct DecodedImage {
  Size size;
  SampleType type = SampleType::UInt8;
  /// 1, or 3 for red, green and blue, interleaved.
  int samples = 1;
  std::vector<u8> bytes;
};

/// The file is complete once the encoder is destroyed.
class VideoEncoder {
 public:
  virtual ~VideoEncoder() = default;
  /// Rows of red, green, blue and an unused byte, without gaps.
  virtual void write(const u8* pixels) = 0;
};

/// PNG, JPEG and video. Their libraries are large and slow to load, so they live in a module loaded on first use.
class Codecs {
 public:
  virtual ~Codecs() = default;
  /// No bytes where the image cannot be decoded.
  virtual DecodedImage decodeImage(const std::string& encoded) const = 0;
  /// H.264 in .mp4 or Motion JPEG in .avi. Null where the file cannot be started.
  virtual std::unique_ptr<VideoEncoder> startVideo(const std::string& path, Size size,
                                                   double framesPerSecond) const = 0;
};

/// Throws an IoError if the module cannot be loaded.
const Codecs& codecs();

}  // namespace cellreel
