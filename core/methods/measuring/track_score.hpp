#pragma once

#include <vector>

#include "core/methods/measuring/score.hpp"

namespace cellreel {

/// How well tracks match true ones. Each label is a track.
struct TrackScore {
  /// Each daughter's mother.
  using Parents = std::map<u32, u32>;

  TrackScore(const std::vector<Matching>& frames, const Parents& listedFound, const Parents& listedTrue);

  /// The Cell Tracking Challenge's TRA (Matula et al., 2015).
  double tra = 0;
  int trueDivisions = 0;
  int foundDivisions = 0;
  /// With the right mother and two right daughters, at most one frame early or late.
  int matchedDivisions = 0;

  double divisionF1() const {
    return trueDivisions + foundDivisions > 0 ? 2.0 * matchedDivisions / (trueDivisions + foundDivisions) : 1;
  }
};

}  // namespace cellreel
