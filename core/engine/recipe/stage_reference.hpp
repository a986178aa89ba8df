#pragma once

#include "core/base/json.hpp"
#include "core/stages/stage_type.hpp"

// The stages' descriptors, written out for programs and for readers.
namespace cellreel {

Json stagesAsJson();
/// The section of the manual's reference page.
std::string markdownOf(const StageType& type);

}  // namespace cellreel
