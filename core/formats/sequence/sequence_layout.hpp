#pragma once

#include "core/formats/movie.hpp"

namespace cellreel {

/// The files of one position, arranged by their names.
struct SequenceLayout {
  /// Its axes count files, and it lists those of all positions.
  MovieInfo info;
  /// In the order of `MovieInfo::numberOf`; empty where a file is missing.
  std::vector<Path> grid;
};

/// `member` is as for `openSequenceMovie`.
SequenceLayout layOutSequence(const Path& member, std::optional<int> position);

}  // namespace cellreel
