#pragma once

#include <memory>

#include "core/movie/movie.hpp"

namespace cellreel {

std::shared_ptr<const Movie> openTiffMovie(const Path& path, int position);

}  // namespace cellreel
