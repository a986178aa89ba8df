#pragma once

#include <memory>

#include "core/movie/movie.hpp"

namespace cellreel {

enum class SlicesAs { Unstated, Time, Depth };

/// Which position to open, and the user's corrections to what the file says.
struct MovieOptions {
  std::optional<int> position;
  SlicesAs slicesAs = SlicesAs::Unstated;
  /// Either count deals the planes out again: channels fastest, then slices, then time.
  std::optional<int> stackChannels;
  std::optional<int> stackSlices;
  Calibration calibration;
  bool operator==(const MovieOptions&) const = default;
};

/// `location` is a file, a folder of frames, or a demo's name.
std::shared_ptr<const Movie> openMovie(const std::string& location, const MovieOptions& options = {});

/// One file, with its axes as stored.
std::shared_ptr<const Movie> openMovieFile(const Path& path, int position);

}  // namespace cellreel
