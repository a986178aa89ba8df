#pragma once

#include "core/results/report/figure.hpp"
#include "core/results/report/study.hpp"

namespace cellreel {

struct Report {
  std::vector<Figure> figures;
  /// Each group's mean of each measure, and its difference from the control.
  TextTable statistics;
  TextTable doseResponses;
  /// The EC50s and Z′ as sentences, and why any number is missing.
  Words findings;
  Words warnings;
  std::string methods;
};

/// The groups that share a figure, with their colours.
struct Panel {
  struct Entry {
    const Design::Group* group;
    FigureColour colour;
  };

  std::vector<Entry> entries;
  /// What its figures' names end in.
  std::string suffix;
};

/// Each has the control, and either one condition's doses or up to six other groups.
std::vector<Panel> panelsOf(const Design& design);
/// "n = 3", or "n = 2 to 3"
std::string countText(const std::vector<int>& counts);
/// The same, followed by what is counted.
std::string countText(const std::vector<int>& counts, const Design& design);

/// Mean curves with their bands. `values` has a value for each site at each of `xs`.
Figure curveFigure(const Study& study, const Panel& panel, Figure figure, const std::vector<double>& xs,
                   const std::vector<std::vector<double>>& values);

// Each of these adds its part of a report.

/// The statistics, and for each measure its time course, its replicates and its plate.
void addComparisons(const Study& study, Report& report);
void addDoseResponses(const Study& study, Report& report);
/// Tracks from one origin, displacement, direction, turns, families, and measures around division.
void addMigration(const Study& study, Report& report);

}  // namespace cellreel
