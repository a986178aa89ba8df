#pragma once

#include "core/methods/measuring/intensities.hpp"

namespace cellreel {

/// Each cell's place, shape and intensities, and their means for the frame. Returns the names of the columns that
/// depend on no channel. `outlines` may be a table of those from another frame with the same cells.
std::vector<std::string> takeUsualMeasures(Worker& worker, const Scene& scene, const Lengths& lengths,
                                           std::vector<ChannelSurvey>& surveys, const Table* outlines,
                                           Columns& columns);

}  // namespace cellreel
