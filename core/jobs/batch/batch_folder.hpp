#pragma once

#include "core/jobs/batch/experiment.hpp"

namespace cellreel {

constexpr const char* conditionsName = "conditions.csv";
constexpr const char* coursesName = "conditions-frames.csv";

/// Creates the experiment's folder, and notes there which joined tables are a batch's. Throws if one of them would
/// replace a file that no batch wrote.
void claimBatchFolder(const Experiment& experiment);

/// What the batch would replace of another experiment in its folder, as a sentence; or nothing.
std::string whatTheBatchReplaces(const Experiment& experiment);
/// Throws if the batch would write over the file that its conditions came from.
void refuseToReplaceConditions(const Experiment& experiment, const Path& file);

}  // namespace cellreel
