#pragma once

#include "core/methods/measuring/intensities.hpp"

namespace cellreel {

/// Adds a row for each cell, with its shape and its statistics in each channel. The worker has finished afterwards.
void takeUsualMeasures(Worker& worker, const Scene& scene, const Lengths& lengths, std::vector<ChannelSurvey>& surveys,
                       Columns& columns);

}  // namespace cellreel
