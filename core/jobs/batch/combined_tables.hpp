#pragma once

#include "core/base/table.hpp"
#include "core/jobs/batch/experiment.hpp"

namespace cellreel {

/// Joins the tables of the positions that are up to date, and returns the others. Where movies differ in calibration or
/// channels, each leaves the other's columns blank. Conditions lead each table, and get tables of their own.
std::vector<std::size_t> combineTables(const Experiment& experiment, const std::vector<BatchPosition>& positions,
                                       const std::stop_token& stop = {});

/// A finished position's table of frames, or no columns if its result is grey.
Table readFrameTable(const Experiment& experiment, const BatchPosition& position);

}  // namespace cellreel
