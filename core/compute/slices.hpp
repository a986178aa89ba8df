#pragma once

#include <functional>

#include "core/compute/framing.hpp"
#include "core/compute/section.hpp"
#include "core/compute/worker.hpp"

// Volumes, taken apart into slices and put together again. A flat frame is a volume of one slice.

namespace cellreel {

/// Unlike `Frame::slices`, they are aligned as kernels need it. No frame gives none.
Frame slicesOf(Worker& worker, const Frame& volume, int first, int count);
/// Beyond the volume, its outer slices repeat.
Frame sliceOf(Worker& worker, const Frame& volume, int z);
/// The volume whose slices `make(z)` gives, as many and as far apart as those of `like`.
Frame fromSlices(Worker& worker, Size like, const std::function<Frame(int z)>& make);
/// Each slice as `op::Reframe` gives it.
Frame reframed(Worker& worker, const Frame& volume, const Framing& inner);
/// The one that shows the most structure.
int tellingSliceOf(Worker& worker, const Frame& volume);
/// Its picture; no frame gives none.
Frame sectionOf(Worker& worker, const Frame& volume, const Section& section);

}  // namespace cellreel
