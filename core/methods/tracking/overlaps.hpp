#pragma once

#include "core/methods/tracking/detections.hpp"
#include "core/methods/tracking/links.hpp"

namespace cellreel {

/// Where most of each cell's pixels were in the frame before, and are in the next.
class OverlapGraph {
 public:
  explicit OverlapGraph(const MovieDetections& movie);

  /// Nothing where only a small part overlaps any cell.
  Visit earlier(Visit visit) const { return nodes_[visit.frame][visit.cell].earlier; }
  Visit later(Visit visit) const { return nodes_[visit.frame][visit.cell].later; }
  /// The cells whose `later` is this one.
  std::vector<Visit> mergingInto(Visit visit) const;
  /// Several cells have this one as their `earlier`.
  bool splits(Visit visit) const { return nodes_[visit.frame][visit.cell].heirs > 1; }

 private:
  struct Node {
    Visit earlier;
    Visit later;
    int heirs = 0;
  };

  const MovieDetections& movie_;
  std::vector<std::vector<Node>> nodes_;
  /// For each frame, the last one before it that is not missing.
  std::vector<int> before_;
};

/// Makes one cell of the pieces of a cell that is whole before and after, and in pieces for at most `mostFrames`.
void joinPieces(MovieDetections& movie, int mostFrames);

}  // namespace cellreel
