#pragma once

#include <optional>
#include <string_view>

#include "core/formats/movie.hpp"

namespace cellreel {

/// A time as the user types it: "30", "2 min" or "frame 12".
struct Moment {
  enum class Counts { AsTheMovie, Seconds, Frames };

  double amount = 0;
  Counts counts = Counts::AsTheMovie;
};

constexpr std::size_t mostMoments = 1000;

/// From a list between spaces, commas or semicolons; nothing if it is none.
std::optional<std::vector<Moment>> parseMoments(std::string_view text);
/// In rising order, and in seconds, or in frames for a movie without times. Throws if the movie lacks one.
std::vector<double> timesOf(const std::vector<Moment>& moments, const MovieInfo& movie);

}  // namespace cellreel
