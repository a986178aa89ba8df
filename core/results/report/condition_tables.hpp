#pragma once

#include "core/results/report/study.hpp"

namespace cellreel {

/// `condition`, the dose if any group has one, and the factors.
Words groupColumns(const Design& design);
Words groupFields(const Design& design, const Design::Group& group);
/// `n`, `mean`, `sd`, `ci_low` and `ci_high`, after `lead`.
Words withEstimateColumns(Words lead);
Words withEstimate(Words lead, const Estimate& estimate);

/// The factors' headings, changed where a table has a column of that name.
Words factorColumns(const Design& design);

/// One row for each group and measure.
TextTable conditionsTable(const Study& study);
/// The same for each time, with the measures of the frames.
TextTable conditionsOverTime(const Study& study);

}  // namespace cellreel
