#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "core/formats/samples.hpp"

namespace cellreel {

/// Its message is a cause without a capital or a full stop, for the caller to put the file's name to.
class CodecError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class VideoDecoder {
 public:
  virtual ~VideoDecoder() = default;
  virtual int frameCount() const = 0;
  /// When a frame is shown, in the file's own steps of time.
  virtual i64 tickOf(int frame) const = 0;
  virtual double secondsPerTick() const = 0;
  virtual bool lossy() const = 0;
  virtual bool cutShort() const = 0;
  /// The same pixels in whatever order the frames are asked for.
  virtual DecodedImage decode(int frame) = 0;
};

class VideoEncoder {
 public:
  virtual ~VideoEncoder() = default;
  /// Rows of red, green, blue and an unused byte, without gaps.
  virtual void write(const u8* pixels) = 0;
  virtual void finish() = 0;
};

class Hdf5File {
 public:
  /// Of a set of three axes.
  struct Volume {
    i64 depth = 0;
    i64 height = 0;
    i64 width = 0;
    SampleType type = SampleType::UInt16;
    /// How many slices are packed together.
    i64 chunkDepth = 1;
  };

  virtual ~Hdf5File() = default;
  virtual bool has(const std::string& name) const = 0;
  /// Empty where there is none.
  virtual std::string text(const std::string& group, const std::string& attribute) const = 0;
  virtual Volume describe(const std::string& volume) const = 0;
  /// The samples of the upper left corner of `count` slices.
  virtual std::string read(const std::string& volume, int first, int count, Size size) const = 0;
};

/// HDF5 and video. Their libraries are large and slow to load, so they live in a module loaded on
/// first use. They throw CodecErrors.
class Codecs {
 public:
  virtual ~Codecs() = default;
  virtual std::unique_ptr<Hdf5File> openHdf5(const std::string& path) const = 0;
  virtual std::unique_ptr<VideoDecoder> openVideo(const std::string& path, int mostFrames) const = 0;
  /// H.264 in .mp4 or Motion JPEG in .avi.
  virtual std::unique_ptr<VideoEncoder> startVideo(const std::string& path, Size size, int framesPerSecond) const = 0;
};

/// Throws an IoError if the module cannot be loaded.
const Codecs& codecs();

}  // namespace cellreel
