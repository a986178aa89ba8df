#pragma once

#include "core/formats/readers.hpp"
#include "core/formats/sequence/frame_name.hpp"
#include "core/formats/sequence/listing.hpp"
#include "core/formats/sequence/name_pattern.hpp"

namespace cellreel {

/// The frames of a folder, each with its place in the recording.
struct FolderReading {
  /// In natural order.
  FrameNames names;
  std::vector<std::string> notices;
  /// No index file, instrument or pattern explains the names.
  bool guessed = false;
  /// As far as an index gives it.
  Calibration calibration{};
  /// An index says that the planes in each file are slices.
  bool filesHoldSlices = false;
};

/// The images whose names fit, after `prefix`.
FrameNames namesThatFit(const Listing& listing, const NamePattern& pattern, const std::string& prefix = {});

/// `member` and `choice` are as for `openSequenceMovie`. The last folder is remembered while it stays unchanged, since
/// a batch opens it for each position.
std::shared_ptr<const FolderReading> readFolder(const Path& member, const FolderChoice& choice);

}  // namespace cellreel
