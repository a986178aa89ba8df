#pragma once

#include "core/methods/tracking/link_model.hpp"
#include "core/methods/tracking/linker.hpp"

namespace cellreel {

/// The end of a track that may go on.
struct Tip {
  Visit visit;
  Silhouette cell;
  /// For each frame. That of a new cell is a guess.
  Point velocity{};
  /// The steps that it and its ancestors have taken.
  int steps = 0;
  int absences = 0;
  std::optional<int> bornAt{};
  /// Until the frame that it is linked into, in usual intervals.
  double elapsed = 1;
  /// Its looks before a sudden change, which may have been a wrong outline.
  std::optional<Silhouette> formerly{};

  bool hasMoved() const { return steps > 0; }
};

/// What becomes of a tip.
struct Onward {
  /// Its cell, or its daughters; -1 for none.
  std::array<int, 2> cells{-1, -1};
  /// The probability that this is wrong.
  double doubt = 0;
  /// For each frame; to the daughters' centre if it divides.
  Point step{};

  bool goesOn() const { return cells[0] >= 0; }
  bool divides() const { return cells[1] >= 0; }
};

/// The likeliest links from the tips into one frame's cells. It adds what they show to `evidence`, if there is any.
std::vector<Onward> linkFrame(const std::vector<Tip>& tips, const std::vector<Silhouette>& cells, int frame,
                              const LinkModel& model, const LinkSettings& settings, LinkEvidence* evidence);

}  // namespace cellreel
