#pragma once

#include <memory>

#include "core/formats/movie.hpp"

namespace cellreel {

inline bool isRoiSet(const Path& path) {
  return extensionOf(path) == ".zip" || extensionOf(path) == ".roi";
}

/// ImageJ's ROIs, filled as labels over the frames of a movie. Where they overlap, the later one wins.
std::shared_ptr<const Movie> openRoiMovie(const Path& path, const MovieInfo& over);

}  // namespace cellreel
