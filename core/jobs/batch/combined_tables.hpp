#pragma once

#include "core/base/table.hpp"
#include "core/jobs/batch/experiment.hpp"

namespace cellreel {

/// Creates the experiment's folder, and notes there which joined tables are a batch's. Throws if one of them would
/// replace a file that no batch wrote.
void claimBatchFolder(const Experiment& experiment);

/// Joins the tables of the fields that are up to date, and returns the others. Where movies differ in calibration or
/// channels, each leaves the other's columns blank.
std::vector<std::size_t> combineTables(const Experiment& experiment, const std::vector<Field>& fields,
                                       const std::stop_token& stop = {});

/// A finished field's table of frames, or no columns if its result is grey.
Table readFrameTable(const Experiment& experiment, const Field& field);

}  // namespace cellreel
