#pragma once

#include "core/results/report/figure.hpp"
#include "core/results/report/study.hpp"

namespace cellreel {

struct Report {
  /// The recipe's, and its answer in sentences.
  std::string question;
  Words answers;
  std::vector<Figure> figures;
  /// So many of the first answer the question.
  std::ptrdiff_t answeringFigures = 0;
  /// Each group's mean of each measure, and its difference from the control.
  TextTable statistics;
  /// The same in the units of the figures.
  TextTable shownStatistics;
  TextTable doseResponses;
  TextTable twoWay;
  /// The EC50s and Z′ as sentences, and why any number is missing.
  Words findings;
  Words warnings;
  std::string methods;
  /// That of its results.
  std::string origin;

  /// Whether any number came from each method, so that no text names one that gave none.
  struct {
    bool intervals = false;
    bool tests = false;
    bool corrections = false;
    bool zPrimes = false;
    bool curves = false;
  } computed;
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

/// Each has its groups' controls, and either one condition's doses or up to six other groups.
std::vector<Panel> panelsOf(const Design& design);
/// Those of the first groups only, since a plate may have hundreds.
std::vector<Panel::Entry> groupsToShow(const Design& design);
/// "n = 3", or "n = 2 to 3"
std::string countText(const std::vector<int>& counts);
/// The same, followed by what is counted.
std::string countText(const std::vector<int>& counts, const Design& design);

/// Mean curves with their bands. `values` has a value for each site at each of `xs`, which `xFactor` takes to the unit
/// of the axis.
Figure curveFigure(const Study& study, const Panel& panel, Figure figure, const std::vector<double>& xs, double xFactor,
                   const std::vector<std::vector<double>>& values);

/// Such a figure for each panel, from one course of each site. `perTime` takes its times to the unit of the axis.
void addCurves(const Study& study, const Figure& blank, double perTime,
               const std::function<Course(const SiteDigest&)>& courseOfSite, Report& report);

/// Each group's p after Holm's correction, over all groups of one measure.
using Chances = std::map<const Design::Group*, double>;
Chances addStatistics(const Study& study, const Measure& measure, Report& report);

// Each of these adds its part of a report.

/// The statistics, and for each measure its time course, its replicates and its plate.
void addComparisons(const Study& study, Report& report);
void addAnswers(const Study& study, Report& report);
/// Where one further column splits the conditions.
void addTwoWayComparisons(const Study& study, Report& report);
void addDoseResponses(const Study& study, Report& report);
/// For each column that is a trace, a heat map and lines of one field of each group.
void addTraces(const Study& study, Report& report);
/// Tracks from one origin, displacement, direction and turns.
void addMigration(const Study& study, Report& report);
/// Families, survival, the time to division, and measures around it.
void addLineages(const Study& study, Report& report);

}  // namespace cellreel
