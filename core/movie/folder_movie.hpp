#pragma once

#include <memory>

#include "core/movie/movie.hpp"

namespace cellreel {

/// One image file for each frame, in natural order.
std::shared_ptr<const Movie> openFolderMovie(const Path& folder);

}  // namespace cellreel
