#pragma once

#include "core/stages/analysis.hpp"

// For assays that follow each cell through the movie.
namespace cellreel::stages {

/// Throws unless each of the input's cells keeps one number throughout the movie.
void requireKeptNumbers(const AnalysisRun& run);
/// Throws unless the input's table has it.
void requireColumn(const AnalysisRun& run, const std::string& column);

/// For a stage with `Ports::tables` that needs a lineage.
Analysis checkingTracks();

}  // namespace cellreel::stages
