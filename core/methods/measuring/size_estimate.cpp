#include "core/methods/measuring/size_estimate.hpp"

#include "core/base/statistics.hpp"

namespace cellreel {
namespace {

constexpr double fewestForAnEstimate = 5;
/// Cells of one experiment, even swollen or dying ones, differ by less.
constexpr double farRatio = 3.2;

double ratioOfSizes(const SizeEstimate& a, const SizeEstimate& b) {
  return std::max(a.diameter / b.diameter, b.diameter / a.diameter);
}

/// That of the objects which cover the most. Nothing unless some estimate rests on several objects.
std::optional<SizeEstimate> leadingEstimateOf(std::vector<SizeEstimate> estimates) {
  std::erase_if(estimates, [](const SizeEstimate& each) { return each.count < fewestForAnEstimate; });
  std::ranges::sort(estimates, {}, [](const SizeEstimate& each) { return std::pair(each.diameter, each.cover); });
  double left = 0;
  for (const SizeEstimate& each : estimates) left += each.cover / 2;
  for (const SizeEstimate& each : estimates)
    if (left -= each.cover; left <= 0) return each;
  return {};
}

}  // namespace

bool SizeEstimate::isDebrisBeside(const SizeEstimate& cells) const {
  return (farRatio * diameter < cells.diameter && 3 * cover < cells.cover) ||
         (2 * diameter < cells.diameter && 10 * cover < cells.cover);
}

std::vector<SizeEstimate> estimatesOfCells(std::vector<SizeEstimate> ofFrames) {
  const auto leading = leadingEstimateOf(ofFrames);
  std::erase_if(ofFrames, [&](const SizeEstimate& each) {
    return each.diameter == 0 || (leading && each.isDebrisBeside(*leading));
  });
  return ofFrames;
}

SizeEstimate medianEstimateOf(const std::vector<SizeEstimate>& estimates) {
  SizeEstimate middle;
  for (const auto part : {&SizeEstimate::diameter, &SizeEstimate::cover, &SizeEstimate::count}) {
    std::vector<double> values(estimates.size());
    std::ranges::transform(estimates, values.begin(), part);
    middle.*part = median(values);
  }
  return middle;
}

std::optional<double> diameterToBorrow(const SizeEstimate& own, const std::vector<SizeEstimate>& others) {
  const auto leading = leadingEstimateOf(others);
  if (!leading) return {};
  // Among a few cells, some crumbs are enough to pull the estimate down.
  const bool isFew = own.count < 2 * fewestForAnEstimate;
  const bool isDiluted = isFew && 1.4 * own.diameter < leading->diameter && 3 * own.cover < leading->cover;
  if (own.diameter == 0 || isDiluted || own.isDebrisBeside(*leading)) return leading->diameter;
  const std::vector<SizeEstimate> cells = estimatesOfCells(others);
  const auto isFarFromAll = [&](double ratio) {
    return cells.size() > 2 &&
           std::ranges::all_of(cells, [&](const SizeEstimate& each) { return ratioOfSizes(own, each) > ratio; });
  };
  // Many large objects are real, whatever the other wells hold.
  const bool doubtful = own.diameter < leading->diameter || isFew;
  const bool borrows = (own.count < fewestForAnEstimate && isFarFromAll(2)) || (doubtful && isFarFromAll(farRatio));
  return borrows ? std::optional(leading->diameter) : std::nullopt;
}

}  // namespace cellreel
