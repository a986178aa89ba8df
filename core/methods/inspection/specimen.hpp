#pragma once

#include "core/base/point.hpp"
#include "core/compute/ops/mending_ops.hpp"
#include "core/formats/source.hpp"

namespace cellreel {

/// Which pixels of a source show the specimen.
struct Specimen {
  /// A mask in host memory; nothing if all do.
  Frame shown;
  /// Nothing for labels and drawings, which have no specks.
  std::optional<op::SpeckRule> specks;
  /// The frame from which on it is out of focus, if that begins suddenly in the first half of the movie.
  std::optional<int> focusLostAt;
  std::vector<std::string> notices;
};

/// Judged by the first, the middle and the last frame. Frames under 64 px are too small to judge, and volumes are taken
/// whole.
Specimen findSpecimen(const Source& source);

/// The rings around the pixels that a mask in host memory leaves out.
std::vector<std::vector<Point>> outlinesOfTheRest(const Frame& mask);

}  // namespace cellreel
