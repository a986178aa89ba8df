#pragma once

#include "core/base/table.hpp"
#include "core/formats/movie.hpp"
#include "core/methods/classifying/classifier.hpp"

namespace cellreel {

constexpr int mostCellExamples = 1000;

/// The columns of a movie's cells that say what a cell is like, and not where it is.
std::vector<std::string> cellFeatureNames(const MovieInfo& movie);
/// A classifier without examples, whose scales suit these cells.
Classifier cellClassifierFor(const MovieInfo& movie, const Table& cells);

/// The optimum-path forest of Papa, Falcão and Suzuki (2009). Examples at the borders between classes are prototypes.
/// A path costs its longest step, and a cell gets the class of the prototype with the cheapest path to it.
class OptimumPaths {
 public:
  explicit OptimumPaths(const Classifier& classifier);

  struct Verdict {
    int ofClass = 0;
    /// 1 less the cost of its path over that of the best path from another class.
    double certainty = 0;
  };
  /// Values that are not finite are left out.
  Verdict classify(std::span<const float> values) const;

 private:
  using Position = std::vector<float>;

  Position positionOf(std::span<const float> values) const;
  void weighFeatures();
  std::vector<bool> findPrototypes() const;
  void findPaths(const std::vector<bool>& prototypes);

  std::vector<float> units_;
  std::vector<float> weights_;
  std::vector<int> classes_;
  std::vector<Position> positions_;
  std::vector<float> costs_;
};

}  // namespace cellreel
