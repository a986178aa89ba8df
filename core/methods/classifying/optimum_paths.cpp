#include "core/methods/classifying/optimum_paths.hpp"

#include <array>

#include "core/base/statistics.hpp"
#include "core/methods/measuring/scene.hpp"

namespace cellreel {
namespace {

/// Sizes and intensities differ by factors, and a few outliers must not decide.
float compressed(float value, float unit) {
  return std::asinh(2 * value / unit);
}

float gapBetween(const std::vector<float>& a, const std::vector<float>& b) {
  float squares = 0;
  for (std::size_t index = 0; index < a.size(); ++index)
    if (const float gap = a[index] - b[index]; std::isfinite(gap)) squares += gap * gap;
  return std::sqrt(squares);
}

double varianceOfFinite(std::vector<double> values) {
  for (const double mean = meanOfFinite(values); double& value : values) value = (value - mean) * (value - mean);
  return meanOfFinite(values);
}

/// Takes the cheapest example that is still open, as Prim and Dijkstra do. Returns -1 at the end.
int takeCheapest(const std::vector<float>& costs, std::vector<bool>& taken) {
  int best = -1;
  for (int each = 0; each < std::ssize(costs); ++each)
    if (!taken[each] && (best < 0 || costs[each] < costs[best])) best = each;
  if (best >= 0) taken[best] = true;
  return best;
}

}  // namespace

std::vector<std::string> cellFeatureNames(const MovieInfo& movie) {
  const Lengths lengths(movie);
  std::vector<std::string> names{lengths.size().name, "major_axis_" + lengths.unit, "minor_axis_" + lengths.unit};
  if (movie.isVolume)
    names.insert(names.end(), {"middle_axis_" + lengths.unit, "sphericity"});
  else
    names.insert(names.end(), {"eccentricity", "circularity", "solidity"});
  for (const int channel : movie.allChannels())
    for (const char* name : {"corrected_mean", "corrected_sum", "median", "max", "sd"})
      names.push_back(ofChannel(name, channel));
  return names;
}

Classifier cellClassifierFor(const MovieInfo& movie, const Table& cells) {
  Classifier classifier{std::string(cellClassifierType), cellFeatureNames(movie)};
  for (const std::string& feature : classifier.features) {
    std::vector<double> values = cells.column(feature);
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    const double usual = std::abs(median(values));
    const float unit = classifier.units.emplace_back(usual > 0 ? usual : 1);
    for (double& value : values) value = compressed(static_cast<float>(value), unit);
    constexpr double leastSpread = 0.03;
    classifier.spreads.push_back(static_cast<float>(std::fmax(leastSpread, std::sqrt(varianceOfFinite(values)))));
  }
  return classifier;
}

OptimumPaths::OptimumPaths(const Classifier& classifier) : units_(classifier.units), classes_(classifier.classes) {
  for (const float spread : classifier.spreads) weights_.push_back(1 / spread);
  const auto placeExamples = [&] {
    positions_.clear();
    for (int each = 0; each < classifier.exampleCount(); ++each)
      positions_.push_back(positionOf(classifier.valuesOf(each)));
  };
  placeExamples();
  weighFeatures();
  placeExamples();
  findPaths(findPrototypes());
}

OptimumPaths::Position OptimumPaths::positionOf(std::span<const float> values) const {
  Position position(values.size());
  for (std::size_t index = 0; index < values.size(); ++index)
    position[index] = weights_[index] * compressed(values[index], units_[index]);
  return position;
}

/// By Fisher's ratio, so that the many features that do not tell the classes apart do not drown the few that do.
void OptimumPaths::weighFeatures() {
  // A few examples say little about the spread within a class.
  constexpr double assumedVariance = 0.25;
  for (std::size_t feature = 0; feature < weights_.size(); ++feature) {
    std::array<std::vector<double>, op::mostClasses> byClass;
    for (std::size_t each = 0; each < classes_.size(); ++each)
      byClass.at(classes_[each]).push_back(positions_[each][feature]);
    std::vector<double> means(byClass.size());
    std::vector<double> variances(byClass.size());
    std::ranges::transform(byClass, means.begin(), meanOfFinite);
    std::ranges::transform(byClass, variances.begin(), varianceOfFinite);
    weights_[feature] *=
        static_cast<float>(std::sqrt(varianceOfFinite(means)) / (meanOfFinite(variances) + assumedVariance));
  }
}

/// The ends of the edges of the minimum spanning tree that join two classes.
std::vector<bool> OptimumPaths::findPrototypes() const {
  std::vector<bool> prototypes(classes_.size());
  std::vector<bool> taken(classes_.size());
  std::vector<float> gaps(classes_.size(), HUGE_VALF);
  std::vector<int> nearest(classes_.size());
  for (int next = takeCheapest(gaps, taken); next >= 0; next = takeCheapest(gaps, taken)) {
    if (classes_[next] != classes_[nearest[next]]) prototypes[next] = prototypes[nearest[next]] = true;
    for (std::size_t other = 0; other < classes_.size(); ++other)
      if (const float gap = gapBetween(positions_[next], positions_[other]); !taken[other] && gap < gaps[other])
        std::tie(gaps[other], nearest[other]) = std::pair(gap, next);
  }
  return prototypes;
}

void OptimumPaths::findPaths(const std::vector<bool>& prototypes) {
  std::vector<bool> taken(classes_.size());
  for (const bool prototype : prototypes) costs_.push_back(prototype ? 0 : HUGE_VALF);
  for (int next = takeCheapest(costs_, taken); next >= 0; next = takeCheapest(costs_, taken))
    for (std::size_t other = 0; other < classes_.size(); ++other)
      if (!taken[other])
        costs_[other] = lesser(costs_[other], greater(costs_[next], gapBetween(positions_[next], positions_[other])));
}

OptimumPaths::Verdict OptimumPaths::classify(std::span<const float> values) const {
  const Position position = positionOf(values);
  std::array<float, op::mostClasses> best{};
  best.fill(HUGE_VALF);
  for (std::size_t each = 0; each < classes_.size(); ++each) {
    const float gap = gapBetween(position, positions_[each]);
    // An example keeps the class that it was given.
    if (gap < 1e-4F && std::isfinite(costs_[each])) return {classes_[each], 1};
    best.at(classes_[each]) = lesser(best.at(classes_[each]), greater(costs_[each], gap));
  }
  const auto winner = static_cast<int>(std::ranges::min_element(best) - best.begin());
  // With one class there are no prototypes.
  if (!std::isfinite(best.at(winner))) return {classes_.front(), 0};
  std::ranges::partial_sort(best, best.begin() + 2);
  return {winner, 1 - best[0] / best[1]};
}

}  // namespace cellreel
