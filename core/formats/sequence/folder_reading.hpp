#pragma once

#include "core/formats/sequence/frame_name.hpp"

namespace cellreel {

/// The frames of a folder, each with its place in the recording.
struct FolderReading {
  /// In natural order.
  std::vector<FrameName> names;
  std::vector<std::string> notices;
  /// No index file, instrument or pattern explains the names.
  bool guessed = false;
};

/// `member` and `pattern` are as for `openSequenceMovie`. The last folder is remembered while it stays unchanged, since
/// a batch opens it for each position.
std::shared_ptr<const FolderReading> readFolder(const Path& member, const std::string& pattern);

}  // namespace cellreel
