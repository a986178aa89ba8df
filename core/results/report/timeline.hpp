#pragma once

#include "core/results/experiment/course.hpp"
#include "core/results/experiment/design.hpp"

namespace cellreel {

/// The times at which the sites of an experiment are compared. They follow what most movies have, so that one short or
/// untimed movie changes nothing for the others.
struct Timeline {
  Timeline() = default;
  /// A movie without times gets those of the others in `frames`, if it has as many frames.
  Timeline(const std::vector<Site>& sites, const Design& design, std::vector<Table>& frames);

  double end() const { return times[endIndex]; }
  /// "at 24 h"
  std::string endText() const;
  std::string axisTitle() const { return timed ? "time, " + unit.name : "frame"; }

  bool timed = false;
  /// In seconds, or else in frames.
  std::vector<double> times;
  /// That of the comparison.
  std::size_t endIndex = 0;
  /// The one that people are shown.
  TimeUnit unit;
  Words notices;
};

}  // namespace cellreel
