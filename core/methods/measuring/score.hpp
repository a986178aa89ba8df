#pragma once

#include <map>
#include <set>

#include "core/compute/frame.hpp"

namespace cellreel {

/// The objects of one frame.
struct Matching {
  /// Each true label's found one, which covers more than half of it; or 0.
  std::map<u32, u32> foundByTrue;
  std::set<u32> found;
};

/// How well labels match true ones, pooled over all frames that were added.
struct Score {
  i64 trueObjects = 0;
  i64 foundObjects = 0;
  /// Pairs whose intersection over union is above 0.5.
  i64 matches = 0;
  /// The sum of intersection over union, for the true objects that one found object covers more than half of.
  double coveredIou = 0;

  /// Both frames are in host memory. Throws unless they have one size and hold whole numbers.
  Matching add(const Frame& found, const Frame& truth);

  double f1() const {
    return trueObjects + foundObjects > 0
               ? 2.0 * static_cast<double>(matches) / static_cast<double>(trueObjects + foundObjects)
               : 1;
  }
  /// The Cell Tracking Challenge's SEG.
  double seg() const { return trueObjects > 0 ? coveredIou / static_cast<double>(trueObjects) : 0; }
};

}  // namespace cellreel
