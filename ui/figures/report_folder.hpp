#pragma once

#include <functional>

#include "core/results/report/report.hpp"

namespace cellreel::ui {

/// Writes each figure as PDF, SVG, PNG and CSV, the tables and texts, and `report.pdf`. It takes the place of an
/// earlier report in the folder once all is written, and refuses to replace any other file. `onProgress` may throw.
void writeReport(const Report& report, const Path& folder, const std::function<void(double share)>& onProgress);

/// The folder has a report that was made from other results.
bool holdsAnotherReport(const Path& folder, const Report& report);

}  // namespace cellreel::ui
