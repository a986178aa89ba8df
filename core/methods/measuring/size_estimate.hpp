#pragma once

#include <optional>
#include <vector>

namespace cellreel {

/// Debris is smaller than this, and so are cells that cannot be outlined.
constexpr double narrowestKind = 8;
/// Cells that are so many times narrower than the others would be taken for specks at the others' scale.
constexpr double kindsApart = 2.5;

/// How wide the objects in some frames are, and how much that rests on.
struct SizeEstimate {
  /// 0 if none were found.
  double diameter = 0;
  /// The share of the frame that they cover, and their number in it.
  double cover = 0;
  double count = 0;

  /// Far smaller than those cells, and far less of the frame.
  bool isDebrisBeside(const SizeEstimate& cells) const;
};

/// Those of one movie's frames that show cells, and not only what is left when they have died.
std::vector<SizeEstimate> estimatesOfCells(std::vector<SizeEstimate> ofFrames);
/// The medians; all 0 for none.
SizeEstimate medianEstimateOf(const std::vector<SizeEstimate>& estimates);
/// The diameter that a movie should take from others of its experiment, or nothing if its own stands.
std::optional<double> diameterToBorrow(const SizeEstimate& own, const std::vector<SizeEstimate>& others);

}  // namespace cellreel
