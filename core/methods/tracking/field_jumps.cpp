#include "core/methods/tracking/field_jumps.hpp"

#include "core/base/parallel.hpp"
#include "core/base/statistics.hpp"

namespace cellreel {
namespace {

/// Compares a sample of one frame's cells with the next frame's.
class ShiftFinder {
 public:
  ShiftFinder(const Detections& earlier, const Detections& later, Size frame, double tolerance)
      : later_(later.cells), index_(later.cells, frame), frame_(frame), tolerance_(tolerance) {
    constexpr std::size_t mostSamples = 60;
    for (std::size_t cell = 0; cell < earlier.cells.size(); cell += earlier.cells.size() / mostSamples + 1)
      samples_.push_back(earlier.cells[cell]);
  }

  /// No way unless it clearly matches more cells than standing still does.
  Point shift() const {
    constexpr std::size_t fewestCells = 4;
    const std::size_t unmoved = stepsNear({}, tolerance_).size();
    if (3 * unmoved >= 2 * samples_.size()) return {};
    const Point likeliest = meanOf(stepsNear(mostCommonStep(), 1.5 * tolerance_));
    const std::vector<Point> steps = stepsNear(likeliest, tolerance_);
    const bool clear =
        steps.size() >= fewestCells && steps.size() > 2 * unmoved && 5 * steps.size() >= 2 * samples_.size();
    return clear ? meanOf(steps) : Point();
  }

  /// The share of the cells that find one like themselves after this step.
  double supportOf(Point shift) const {
    return static_cast<double>(stepsNear(shift, tolerance_).size()) / static_cast<double>(samples_.size());
  }

  /// The mean step of the cells that stay about where they were.
  Point creep() const { return meanOf(stepsNear({}, tolerance_)); }

 private:
  static Point meanOf(const std::vector<Point>& steps) {
    Point mean;
    for (const Point step : steps) mean = mean + step * (1.0 / static_cast<double>(steps.size()));
    return mean;
  }

  bool alike(const Detection& sample, int cell) const { return ratioOf(sample.area, later_[cell].area) < 1.3; }

  /// At most one for each sample.
  std::vector<Point> stepsNear(Point shift, double radius) const {
    std::vector<Point> steps;
    for (const Detection& sample : samples_) {
      const std::vector<int> near = index_.within(sample.centre + shift, radius);
      const auto match = std::ranges::find_if(near, [&](int cell) { return alike(sample, cell); });
      if (match != near.end()) steps.push_back(later_[*match].centre - sample.centre);
    }
    return steps;
  }

  Point mostCommonStep() const {
    constexpr double mostNeighbours = 100;
    const double spacing =
        std::sqrt(static_cast<double>(frame_.slice().pixels()) / static_cast<double>(later_.size() + 1));
    const double farthest = lesser(greater(frame_.width, frame_.height) / 2.0, spacing * std::sqrt(mostNeighbours / 3));
    // Each step votes for the nearest places of a grid, and the shorter of two equal ones wins.
    std::map<std::array<double, 3>, double> votes;
    for (const Detection& sample : samples_)
      for (const int cell : index_.within(sample.centre, farthest)) {
        if (!alike(sample, cell)) continue;
        const Point step = (later_[cell].centre - sample.centre) * (1 / tolerance_);
        for (const double x : {std::floor(step.x), std::floor(step.x) + 1})
          for (const double y : {std::floor(step.y), std::floor(step.y) + 1})
            for (int layer = 0; layer < lesser(2, frame_.depth); ++layer)
              votes[{x, y, std::floor(step.z) + layer}] += 1 - 1e-4 * step.length();
      }
    if (votes.empty()) return {};
    const auto [x, y, z] = std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; })->first;
    return Point{x, y, z} * tolerance_;
  }

  std::vector<Detection> samples_;
  const std::vector<Detection>& later_;
  DetectionIndex index_;
  Size frame_;
  double tolerance_;
};

/// The median of the shifts around one, in which those beyond a very short movie count as none.
Point usualShiftAt(const std::vector<Point>& shifts, int index) {
  const auto usual = [&](double Point::* part) {
    std::vector<double> values;
    for (int other = greater(0, index - 2); other < lesser<int>(static_cast<int>(shifts.size()), index + 3); ++other)
      values.push_back(shifts[other].*part);
    values.resize(greater<std::size_t>(3, values.size()));
    return median(values);
  };
  return {usual(&Point::x), usual(&Point::y), usual(&Point::z)};
}

}  // namespace

void noteFieldJumps(MovieDetections& movie, const std::vector<double>& times, Size frame, double diameter) {
  const double tolerance = greater(2.0, 0.3 * diameter);
  std::vector<int> filled;
  for (int time = 0; time < std::ssize(movie); ++time)
    if (movie[time] && !movie[time]->cells.empty()) filled.push_back(time);
  if (filled.empty()) return;
  std::vector<Point> shifts(filled.size() - 1);
  std::vector<Point> velocities(shifts.size());
  std::vector<double> waits(shifts.size());
  parallelFor(static_cast<int>(shifts.size()), [&](int index) {
    const ShiftFinder finder(*movie[filled[index]], *movie[filled[index + 1]], frame, tolerance);
    shifts[index] = finder.shift();
    waits[index] = times[filled[index + 1]] - times[filled[index]];
    velocities[index] = (shifts[index] == Point() ? finder.creep() : shifts[index]) * (1 / waits[index]);
  });
  const auto supportOf = [&](int index, Point shift) {
    return ShiftFinder(*movie[filled[index]], *movie[filled[index + 1]], frame, tolerance).supportOf(shift);
  };
  // Where cells stream at many speeds, a shift fits some of them in every frame.
  const auto standsOut = [&](int index) {
    FiniteMean around;
    for (const int other : {index - 1, index + 1})
      if (other >= 0 && other < std::ssize(shifts)) around.add(supportOf(other, shifts[index]));
    return !(supportOf(index, shifts[index]) < around.value() + 0.35);
  };
  const double usualWait = median(waits);

  Point offset;
  for (int index = 0; index < std::ssize(shifts); ++index) {
    const Point excess = shifts[index] - usualShiftAt(shifts, index);
    const bool jumps = shifts[index] != Point() && excess.length() > 1.5 * tolerance && standsOut(index);
    const Point migration = usualShiftAt(velocities, index) * waits[index];
    if (jumps && waits[index] < 1.5 * usualWait)
      offset = offset + excess;
    else if (jumps && (shifts[index] - migration).length() > 1.5 * tolerance + migration.length() / 3)
      offset = offset + shifts[index] - migration;
    if (!jumps && offset == Point()) continue;
    Detections moved = *movie[filled[index + 1]];
    moved.offset = offset;
    // Over missing frames, the linker looks farther by itself.
    if (jumps && (filled[index + 1] == filled[index] + 1 || excess == shifts[index]))
      std::tie(moved.jump, moved.overlaps) = std::pair(excess, std::vector<Overlap>());
    movie[filled[index + 1]] = std::make_shared<const Detections>(std::move(moved));
  }
}

}  // namespace cellreel
