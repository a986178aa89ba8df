#pragma once

#include "core/jobs/export/export.hpp"

namespace cellreel {

/// The part of `exportMovie` that copies all channels or all slices as they were recorded.
ExportReport exportRecording(const ExportRequest& request, FrameRange range, const Progress& progress,
                             const std::stop_token& stop);

}  // namespace cellreel
