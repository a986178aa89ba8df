#pragma once

#include <memory>
#include <stdexcept>

#include "core/formats/provenance.hpp"

namespace cellreel {

struct SinkSpec {
  Size size;
  /// UInt8, UInt16, UInt32 or Float32.
  SampleType type = SampleType::UInt16;
  Kind kind = Kind::Grey;
  /// The movie's number for the first frame.
  int firstFrame = 0;
  FrameFacts facts{.frames = 1};
  std::string channelName{};
  /// One line of JSON that says how the frames were made.
  std::string provenance{};
  /// Planes come with channels fastest, then slices, then time. Only TIFF and Zarr stores take several channels.
  std::vector<std::string> furtherChannelNames{};
  int slices = 1;

  int channels() const { return 1 + static_cast<int>(furtherChannelNames.size()); }
  const std::string& nameOfChannel(int channel) const {
    return channel == 0 ? channelName : furtherChannelNames.at(channel - 1);
  }
  int planes() const { return facts.frames * channels() * slices; }
};

/// An export in the making. Nothing appears under its name before `commit`.
class FrameSink {
 public:
  virtual ~FrameSink() = default;
  virtual void write(const void* samples) = 0;
  /// A plane that it was given, counted from 0. Only sinks of 16-bit labels are asked.
  virtual void readBack(int /*plane*/, void* /*samples*/) { throw std::logic_error("This sink cannot be read."); }
  virtual void commit() = 0;
};

enum class OutputFormat { ImageJTiff, OmeTiff, OmeZarr, NumberedFrames, RoiSet };

/// The name chooses the format. Throws if it names none.
OutputFormat formatOf(const Path& path);
std::unique_ptr<FrameSink> openSink(const Path& path, const SinkSpec& spec, bool overwrite);
/// The files and folders that an export to `path` would replace.
std::vector<Path> replacedBy(const Path& path);

}  // namespace cellreel
