#pragma once

#include "core/compute/worker.hpp"

// The model behind the stage `phase_cells`. Its lengths are shares of the cell's diameter.
namespace cellreel::stages {

double phaseContrastOf(Worker& worker, const Frame& input, double diameterPx);
Frame phaseScoreOf(Worker& worker, const Frame& input, double diameterPx, double contrast);

}  // namespace cellreel::stages
