#pragma once

#include "core/methods/learning/network_input.hpp"

namespace cellreel {

struct FindingSettings {
  double diameter = workingDiameter;
  /// From 0 to 1. Higher values keep more doubtful cells, and draw wider ones.
  double sensitivity = 0.5;
  /// Larger frames go through the network in tiles of this side, at the working scale. It is a multiple of 64.
  int largestTile = 2048;
  /// See `Model::seesDepth`.
  bool seesDepth = false;
};

struct FoundCell {
  /// Its pixels, or voxels.
  double area = 0;
  /// From 0 to 1: the mean length of its vectors.
  double confidence = 0;
};

struct FoundCells {
  /// Numbered from 1 in raster order of their middles.
  Frame labels;
  std::vector<FoundCell> cells;
};

/// In a flat frame or a volume. `weights` are on the worker's backend.
FoundCells findCells(Worker& worker, const Frame& weights, const CellPicture& picture, const FindingSettings& settings);
/// The most memory that the network holds for one tile.
std::size_t networkBytesFor(Size size, double diameter);

}  // namespace cellreel
