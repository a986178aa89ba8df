#pragma once

#include "core/methods/learning/model.hpp"
#include "core/methods/learning/network_input.hpp"
#include "core/stages/stage_type.hpp"

namespace cellreel::stages {

/// The stage that can be taught.
constexpr std::string_view findCellsType = "find_cells";

/// Its finding of another size that looks like cells too.
constexpr const char* rivalFinding = "diameter_rival";

/// What that stage shows its network.
CellPicture pictureOf(const Frame& input, const Frame& second, const Findings& findings);

}  // namespace cellreel::stages
