#pragma once

#include "core/bench/sweep.hpp"

namespace cellreel {

/// Keeps where the GPU overtook the CPU, for this hardware and these stage types.
void rememberSweep(const Sweep& sweep, const Recipe& recipe);

/// `Auto` takes the GPU, unless a remembered sweep found the CPU faster at this size.
Engine& chooseEngine(Engines& engines, BackendChoice choice, const Recipe& recipe, Size size);

}  // namespace cellreel
