#pragma once

#include "core/formats/movie.hpp"

namespace cellreel {

/// The files of one position, arranged by their names.
struct SequenceLayout {
  /// Its axes count files.
  MovieInfo info;
  /// In the order of `MovieInfo::numberOf`; empty where a file is missing.
  std::vector<Path> grid;
};

/// `member` and `pattern` are as for `openSequenceMovie`.
SequenceLayout layOutSequence(const Path& member, std::optional<int> position, const std::string& pattern);

}  // namespace cellreel
