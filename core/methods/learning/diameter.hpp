#pragma once

#include <map>
#include <optional>

#include "core/base/point.hpp"
#include "core/methods/learning/cell_finder.hpp"
#include "core/methods/measuring/size_estimate.hpp"

namespace cellreel {

/// The size that the network should take the cells of one picture to have.
struct PictureSize : SizeEstimate {
  /// Of the objects that these lie in or hold, if those look like cells too; or 0.
  double rival = 0;
};

/// Tries a ladder of sizes. All is 0 if none shows cells. `likely` is the diameter that the model was taught with, or
/// 0.
PictureSize chooseSize(Worker& worker, const Frame& weights, const CellPicture& picture, double likely);

/// One diameter for a few frames of a movie, or nothing if none has cells. `sizes` are their own. `likely` is taken if
/// the cells are about that wide.
std::optional<PictureSize> commonSize(const std::vector<PictureSize>& sizes, double likely);

/// By frame, if the cells of the sampled frames grow or shrink steadily by more than one size can serve; or nothing.
std::vector<double> changingDiameters(const std::map<int, double>& sampled, int frameCount);

/// A box of the picture, which must lie within it.
CellPicture partOf(Worker& worker, const CellPicture& picture, op::Box box);
/// The square around a place, moved and cut to fit the frame.
op::Box boxAround(Point centre, double side, Size frame);

}  // namespace cellreel
