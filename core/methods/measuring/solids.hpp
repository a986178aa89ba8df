#pragma once

#include "core/methods/measuring/columns.hpp"
#include "core/methods/measuring/scene.hpp"

namespace cellreel {

/// The label, place, volume, surface and axes of each cell of a volume. It waits for the worker.
std::vector<ColumnFill> measureSolids(Worker& worker, const Scene& scene, const Lengths& lengths);

}  // namespace cellreel
