#include "core/methods/statistics/two_way.hpp"

#include <boost/math/distributions/fisher_f.hpp>
#include <functional>
#include <map>
#include <opencv2/core.hpp>

namespace cellreel {
namespace {

struct Residual {
  double squares = 0;
  int degrees = 0;
};

/// A term gives each observation a key, and each key has a mean of its own.
using Term = std::function<std::array<int, 2>(std::array<int, 2>)>;

Residual residualOf(const std::vector<Observation>& observations, const std::vector<Term>& terms) {
  const auto count = static_cast<int>(observations.size());
  std::map<std::pair<std::size_t, std::array<int, 2>>, cv::Mat1d> columns;
  cv::Mat1d rest(count, 1);
  for (int row = 0; row < count; ++row) {
    rest(row) = observations[row].value;
    for (std::size_t term = 0; term < terms.size(); ++term)
      columns.try_emplace({term, terms[term](observations[row].levels)}, count, 1, 0.0).first->second(row) = 1;
  }
  cv::Mat1d design;
  for (const auto& [key, column] : columns) design.push_back(cv::Mat(column.t()));
  const cv::SVD parts(design);
  int rank = 0;
  for (; rank < parts.w.rows && parts.w.at<double>(rank) > 1e-8; ++rank) {
    const cv::Mat1d direction = parts.vt.row(rank).t();
    rest -= direction * direction.dot(rest);
  }
  return {rest.dot(rest), count - rank};
}

}  // namespace

std::array<Effect, 3> twoWayAnova(const std::vector<Observation>& observations) {
  if (observations.empty()) return {};
  const Term first = [](std::array<int, 2> levels) { return std::array{levels[0], 0}; };
  const Term second = [](std::array<int, 2> levels) { return std::array{levels[1], 0}; };
  const Residual full = residualOf(observations, {std::identity()});
  const Residual additive = residualOf(observations, {first, second});
  double scale = 0;
  for (const Observation& own : observations) scale += own.value * own.value;
  const auto effectOf = [&](Residual without, Residual with) {
    Effect effect{std::max(0.0, without.squares - with.squares), without.degrees - with.degrees, full.degrees};
    // Rounding must not make a spread out of equal values.
    if (effect.degrees == 0 || full.degrees == 0 || full.squares <= 1e-24 * scale) return effect;
    effect.f = effect.squares / effect.degrees / (full.squares / full.degrees);
    effect.p = cdf(complement(boost::math::fisher_f(effect.degrees, full.degrees), effect.f));
    return effect;
  };
  return {effectOf(residualOf(observations, {second}), additive), effectOf(residualOf(observations, {first}), additive),
          effectOf(additive, full)};
}

}  // namespace cellreel
