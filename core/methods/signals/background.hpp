#pragma once

#include <string>

#include "core/methods/signals/floor.hpp"

namespace cellreel {

/// One channel's background in one frame.
struct Background {
  SmoothField field;
  /// Its mean, and the noise of a pixel on it. NaN if there is none.
  double level = NAN;
  double noise = NAN;

  static Background of(const Floor& floor) { return {floor.field, floor.level, floor.noise}; }
  static Background even(double level) { return {SmoothField(level), level, 0}; }
  void serialize(auto& archive) { archive(field, level, noise); }
};

/// How one channel's background is taken throughout a movie.
struct BackgroundRule {
  Background from(const std::optional<Floor>& floor) const;
  void serialize(auto& archive) { archive(standIn, isFixed, mayBeCells, notice); }

  /// For frames that show none.
  Background standIn{};
  /// The stand-in holds for all frames, so that traces do not jump between the two.
  bool isFixed = false;
  /// What lies outside the cells may be their cytoplasm.
  bool mayBeCells = false;
  /// Which level stands in, for the user; or nothing.
  std::string notice{};
};

/// One channel in a few frames of a movie.
struct BackgroundSamples {
  std::string name;
  bool mayBeCells = false;
  /// By frame.
  std::map<int, std::optional<Floor>> floors{};
  /// From the noise of the frames whose floors are not plain.
  std::vector<double> offsets{};
};

/// One for each channel. They share a camera, so the background of one tells the offset of another.
std::vector<BackgroundRule> backgroundRulesFrom(const std::vector<BackgroundSamples>& channels);

}  // namespace cellreel
