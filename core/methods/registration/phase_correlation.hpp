#pragma once

#include "core/methods/registration/transform.hpp"

namespace cellreel {

/// How far the content of `moving` lies from that of `reference`, whichever has the inverted contrast.
/// Both are small float frames of one size. The transforms run on the CPU for either backend.
Point correlatePhases(Worker& worker, const Frame& reference, const Frame& moving);

}  // namespace cellreel
