#pragma once

#include "core/results/report/study.hpp"

namespace cellreel {

/// `condition`, the dose if any group has one, and the factors.
Words groupColumns(const Design& design);
Words groupFields(const Design& design, const Design::Group& group);
inline Words estimateColumns() {
  return {"n", "mean", "sd", "ci_low", "ci_high"};
}
Words estimateFields(const Estimate& estimate);
Words numberFields(const std::vector<double>& values);

/// The factors' headings, changed where a table has a column of that name.
Words factorColumns(const Design& design);

/// One row for each group and measure.
TextTable conditionsTable(const Study& study);
/// The same for each time, with the measures of the frames.
TextTable conditionsOverTime(const Study& study);

}  // namespace cellreel
