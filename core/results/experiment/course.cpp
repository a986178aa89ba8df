#include "core/results/experiment/course.hpp"

#include "core/methods/inspection/movie_check.hpp"

namespace cellreel {

double Course::at(double time) const {
  if (times.size() < 2) return !times.empty() && time == times.front() ? values.front() : NAN;
  // Wells are imaged one after another, so their stamps differ a little.
  constexpr double tolerance = 0.1;
  const auto later = std::lower_bound(times.begin() + 1, times.end() - 1, time) - times.begin();
  const double share = (time - times[later - 1]) / (times[later] - times[later - 1]);
  if (share < -tolerance || share > 1 + tolerance) return NAN;
  if (share >= 1 - tolerance) return values[later];
  return share <= tolerance ? values[later - 1] : std::lerp(values[later - 1], values[later], share);
}

std::vector<double> commonTimesOf(const std::vector<Course>& courses) {
  if (courses.empty()) return {};
  return std::ranges::max_element(courses, {},
                                  [](const Course& course) { return course.times.empty() ? -1 : course.times.back(); })
      ->times;
}

std::vector<std::vector<double>> valuesAt(const std::vector<double>& times, const std::vector<Course>& courses) {
  std::vector<std::vector<double>> values(times.size());
  for (std::size_t index = 0; index < times.size(); ++index)
    for (const Course& course : courses) values[index].push_back(course.at(times[index]));
  return values;
}

bool isSpoilt(const Table& frames, std::size_t row) {
  constexpr u32 spoilt =
      static_cast<u32>(Fault::Blank) | static_cast<u32>(Fault::Blurred) | static_cast<u32>(Fault::Flash);
  const double warning = frames.has("warning") ? frames.at(row, frames.indexOf("warning")) : 0;
  return warning > 0 && warning <= UINT32_MAX && (static_cast<u32>(warning) & spoilt) != 0;
}

Course courseOf(const Table& frames, const std::string& column, bool timed) {
  Course course{frames.column(timed ? "time_s" : "frame"), frames.column(column)};
  if (course.times.empty() || !std::isfinite(course.times.back())) return {};
  for (std::size_t row = 0; row < frames.rowCount(); ++row)
    if (isSpoilt(frames, row)) course.values[row] = NAN;
  return course;
}

}  // namespace cellreel
