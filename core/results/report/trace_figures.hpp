#pragma once

#include "core/results/report/figure.hpp"

// The window and the report show traces through these.
namespace cellreel {

struct TraceSetting {
  /// Where a click leads.
  int site = 0;
  bool timed = false;
  TimeUnit unit{};
  /// In the unit of the sheet's times.
  std::vector<double> stimuli{};
};

/// A row of colours for each cell, in the sheet's order.
Figure heatMapOf(const TraceSheet& sheet, const TraceSetting& setting, std::pair<double, double> range);
/// Some of the cells as lines, and the mean of all.
Figure traceLinesOf(const TraceSheet& sheet, const TraceSetting& setting);

}  // namespace cellreel
