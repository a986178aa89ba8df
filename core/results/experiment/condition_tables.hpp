#pragma once

#include <map>

#include "core/results/experiment/design.hpp"

namespace cellreel {

/// `condition`, and `dose` if any group has one.
Words groupColumns(const Design& design);
Words groupFields(const Design& design, const Design::Group& group);
/// `n`, `mean`, `sd`, `ci_low` and `ci_high`, after `lead`.
Words withEstimateColumns(Words lead);
Words withEstimate(Words lead, const Estimate& estimate);

/// One row for each group and measure. Each measure has a value for each site.
TextTable conditionsTable(const Design& design,
                          const std::vector<std::pair<std::string, std::vector<double>>>& measures);
/// The same for each time and each column of the sites' tables of frames.
TextTable conditionsOverTime(const Design& design, const std::vector<Table>& frames);

}  // namespace cellreel
