#pragma once

#include "core/methods/measuring/gate.hpp"
#include "core/stages/stage_type.hpp"

namespace cellreel::stages {

constexpr std::string_view gateType = "gate";

/// The values with which that stage keeps what lies inside this gate, or outside it.
Arguments argumentsOf(const Gate& gate, bool keepsInside);

// Steps that no recipe lists, and that follow a gate. They read its input as "all" and its result as "kept".

/// Drops the labels that have the number of a dropped cell.
const StageType& gatingOfParts();
/// Drops the labels whose middle lies in a dropped cell.
const StageType& gatingOfContents();

}  // namespace cellreel::stages
