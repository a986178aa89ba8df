#pragma once

#include <functional>

#include "core/formats/frame_sink.hpp"
#include "core/formats/tiff/tiff_writer.hpp"

// One sink for each format.
namespace cellreel {

TiffStack imageJStack(const SinkSpec& spec);
TiffStack omeStack(const SinkSpec& spec);
std::unique_ptr<FrameSink> openTiffSink(const Path& path, TiffStack stack, bool overwrite);
std::unique_ptr<FrameSink> openZarrSink(const Path& path, const SinkSpec& spec, bool overwrite);
std::unique_ptr<FrameSink> openRoiSink(const Path& path, const SinkSpec& spec, bool overwrite);

/// A name with a place for the frame's number: "mask###.tif" or "mask%03d.png". A folder stands for its "t###.tif",
/// and "mask.png" for "mask_###.png".
struct NumberedName {
  Path folder;
  std::string prefix;
  int digits = 3;
  /// With the extension.
  std::string suffix;

  static std::optional<NumberedName> in(const Path& path);
  std::string of(int frame) const;
  /// The frames of this name that exist, and their sidecar.
  std::vector<Path> existing() const;
};
/// Gives the name and text of one further file, once all frames are written.
using Companion = std::function<std::pair<Path, std::string>()>;
std::unique_ptr<FrameSink> openNumberedSink(NumberedName name, const SinkSpec& spec, bool overwrite,
                                            Companion companion = {});

}  // namespace cellreel
