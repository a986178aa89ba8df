#pragma once

#include "core/methods/tracking/linker.hpp"

namespace cellreel {

/// A movie's cells with their links, before the user's corrections of those.
struct Linked {
  MovieDetections movie;
  Links links;
  /// The longest step that was allowed.
  double reach = 0;

  std::size_t bytes() const;
  void serialize(auto& archive) { archive(movie, links, reach); }
};

/// What the movie may settle about its detections, once they are linked.
struct Hindsight {
  bool dropsFlecks = true;
  bool fillsGaps = false;
  /// By frame: where the user has removed something, which must not be filled in again.
  std::multimap<int, Point> spared{};
};

/// The settings that suit a movie's cells.
LinkSettings linkSettingsFor(const MovieDetections& movie, Size frame, std::vector<double> times);

/// Allows for jumps of the field, joins pieces, links, reviews, and gives each link its doubt.
Linked linkMovie(MovieDetections movie, const LinkSettings& settings, const Hindsight& hindsight,
                 const std::function<void(double share)>& report = {});

}  // namespace cellreel
