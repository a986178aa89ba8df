#pragma once

#include "core/formats/readers.hpp"

namespace cellreel {

/// The files of one position, arranged by their names.
struct SequenceLayout {
  /// Its axes count files.
  MovieInfo info;
  /// In the order of `MovieInfo::numberOf`; empty where a file is missing.
  std::vector<Path> grid;
  /// As in `FolderReading`.
  bool filesHoldSlices = false;
};

/// `member` and `choice` are as for `openSequenceMovie`.
SequenceLayout layOutSequence(const Path& member, std::optional<int> position, const FolderChoice& choice);

}  // namespace cellreel
