#pragma once

#include "core/base/table.hpp"

namespace cellreel {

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
/// The check of the movie found the frame blank, blurred or flashing.
bool isSpoilt(const Table& frames, std::size_t row);
/// A column of a table of frames, without the frames that are spoilt. Time is in seconds if `timed`, and otherwise in
/// frames.
Course courseOf(const Table& frames, const std::string& column, bool timed);

}  // namespace cellreel
