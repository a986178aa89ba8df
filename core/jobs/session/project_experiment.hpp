#pragma once

#include "core/jobs/batch/batch.hpp"

namespace cellreel {

/// A project's movies as a batch, whose results lie in the user's own folder. What was typed about the open movie's
/// calibration stands in where another's file says nothing. It opens the movies.
Experiment experimentOf(const Project& project);
/// Brings its results up to date, and returns why any position has none.
Words runExperiment(const Experiment& experiment, Engines& engines, BackendChoice backend, const Progress& progress,
                    const std::stop_token& stop);

}  // namespace cellreel
