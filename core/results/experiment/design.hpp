#pragma once

#include "core/base/table.hpp"
#include "core/methods/statistics/comparison.hpp"
#include "core/results/experiment/conditions.hpp"

namespace cellreel {

/// Which sites make one replicate, and which replicates one group. `n` counts replicates, never cells or fields.
struct Design {
  /// A well, or else a movie.
  struct Replicate {
    std::string name;
    std::optional<Well> well;
    /// What tells its plate from others.
    std::string plate;
    /// As the column `replicate` gives it.
    std::string series;
    std::vector<int> sites{};
  };

  /// One condition at one dose.
  struct Group {
    std::string condition;
    std::string doseText;
    /// In `doseUnit`; NaN without one.
    double dose = NAN;
    std::vector<Replicate> replicates{};

    std::string title() const { return doseText.empty() || dose == 0 ? condition : condition + " " + doseText; }
    /// One for each replicate: the mean of its sites' finite values.
    std::vector<double> valuesOf(const std::vector<double>& bySite) const;
  };

  /// Without conditions, each movie is one.
  explicit Design(const Layout& layout);

  /// The group with this title, or the only one with this condition. Throws if there is none.
  int groupNamed(const std::string& name) const;
  /// Of each group's replicates.
  std::vector<int> counts() const;

  /// In the order of their conditions' first sites, and then by dose.
  std::vector<Group> groups;
  std::string doseUnit;
  /// "wells" or "movies"
  std::string replicateWord = "movies";
  /// Those that their names mark as controls.
  std::optional<int> control;
  std::optional<int> positive;
  std::vector<std::string> notices;
};

/// A site's values at its own times.
struct Course {
  std::vector<double> times;
  std::vector<double> values;

  /// Linear between its times. NaN beyond them, and beside a value that is missing.
  double at(double time) const;
};

/// The times of the course that lasts longest.
std::vector<double> commonTimesOf(const std::vector<Course>& courses);
/// For each of the times, a value for each site.
std::vector<std::vector<double>> valuesAt(const std::vector<double>& times, const std::vector<Course>& courses);
/// A column of a table of frames, without the frames that are blank, blurred or flash. Time is in seconds if `timed`,
/// and otherwise in frames.
Course courseOf(const Table& frames, const std::string& column, bool timed);
/// Every table that has rows has times.
bool allTimed(const std::vector<Table>& frames);

}  // namespace cellreel
