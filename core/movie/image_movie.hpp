#pragma once

#include <memory>

#include "core/movie/movie.hpp"

namespace cellreel {

/// One PNG or JPEG image.
std::shared_ptr<const Movie> openImageMovie(const Path& path);

}  // namespace cellreel
