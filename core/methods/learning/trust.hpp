#pragma once

#include "core/methods/learning/network_input.hpp"

namespace cellreel {

/// How far the network's cells can be trusted, judged by how alike they come out in a mirrored and smaller view.
class Trust {
 public:
  /// Looks at a part of one of `pictureCount` pictures.
  void add(Worker& worker, const Frame& weights, const CellPicture& picture, double diameter, std::size_t pictureCount);

  bool sawCells() const { return compared_ > 0; }
  /// Many outlines are likely to be wrong.
  bool isPoor() const;

 private:
  double compared_ = 0;
  double agreementSum_ = 0;
};

}  // namespace cellreel
