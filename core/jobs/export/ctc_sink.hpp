#pragma once

#include "core/formats/frame_sink.hpp"
#include "core/methods/tracking/lineage.hpp"

namespace cellreel {

/// The Cell Tracking Challenge's result folder. It takes 32-bit track numbers.
std::unique_ptr<FrameSink> openCtcSink(const Path& folder, const SinkSpec& spec, std::shared_ptr<const Lineage> lineage,
                                       bool overwrite);

}  // namespace cellreel
