#pragma once

#include "core/engine/engines.hpp"
#include "core/engine/recipe/recipe.hpp"

namespace cellreel {

/// Keeps the frame's side from which the GPU is faster, for this hardware and these stage types.
void rememberCrossover(const std::string& cpuName, const std::string& gpuName, const Recipe& recipe, double side);

/// `Auto` takes the GPU, unless a remembered sweep found the CPU faster at this size.
Engine& chooseEngine(Engines& engines, BackendChoice choice, const Recipe& recipe, Size size);

constexpr const char* fellBackNotice = "The GPU is short of memory, so the CPU does the work.";

/// Runs `work` on the engine that `chooseEngine` gives. Under `Auto`, it starts again on the CPU if the GPU's memory
/// does not suffice, and then returns true.
bool runOrFallBack(Engines& engines, BackendChoice choice, const Recipe& recipe, Size size,
                   const std::function<void(Engine&)>& work);

}  // namespace cellreel
