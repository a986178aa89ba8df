#pragma once

#include "core/base/table.hpp"
#include "core/jobs/batch/experiment.hpp"

namespace cellreel {

/// Creates the experiment's folder, and notes there which joined tables are a batch's. Throws if one of them would
/// replace a file that no batch wrote.
void claimBatchFolder(const Experiment& experiment);

/// What the batch would replace of another experiment in its folder, as a sentence; or nothing.
std::string whatTheBatchReplaces(const Experiment& experiment);
/// Throws if the batch would write over the file that its conditions came from.
void refuseToReplaceConditions(const Experiment& experiment, const Path& file);

/// Joins the tables of the fields that are up to date, and returns the others. Where movies differ in calibration or
/// channels, each leaves the other's columns blank. Conditions lead each table, and get tables of their own.
std::vector<std::size_t> combineTables(const Experiment& experiment, const std::vector<Field>& fields,
                                       const std::stop_token& stop = {});

/// A finished field's table of frames, or no columns if its result is grey.
Table readFrameTable(const Experiment& experiment, const Field& field);

}  // namespace cellreel
