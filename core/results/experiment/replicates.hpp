#pragma once

#include "core/results/experiment/conditions.hpp"

namespace cellreel {

/// A well, or else a movie.
struct Sample {
  std::string name;
  std::optional<Well> well;
  /// What tells its plate from others, or its movie.
  std::string plate;
  std::vector<int> sites{};
};

/// What counts once in `n`: a sample, or all those of a group that the conditions call one replicate.
struct Replicate {
  std::string name;
  /// As the conditions give it.
  std::string series;
  std::vector<Sample> samples{};
  /// Those of all its samples.
  std::vector<int> sites{};
};

/// For each group of a layout's sites, its replicates.
std::vector<std::vector<Replicate>> replicatesOf(const Layout& layout, const std::vector<std::vector<int>>& groups);
/// Of the sites' finite values.
double meanOf(const Sample& sample, const std::vector<double>& bySite);

}  // namespace cellreel
