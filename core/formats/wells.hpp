#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cellreel {

/// A place on a plate, from 0.
struct Well {
  int row = 0;
  int column = 0;

  /// Counted from 1. Nothing if no plate has it.
  static std::optional<Well> at(int row, int column);

  /// "A", and after "Z" comes "AA".
  std::string rowName() const;
  /// "B07"
  std::string name() const;
  auto operator<=>(const Well&) const = default;
};

/// A row's letters: "B" or "AF".
std::optional<int> rowNamed(std::string_view letters);

struct WellInName {
  Well well;
  /// The part of the name that it takes.
  std::size_t start = 0;
  std::size_t end = 0;
  /// It is written as people and instruments write wells, and unlike "s2" or "c1".
  bool plain = false;
};

/// The well in each name, as in "B07", "b7_s2", "B/7/0" or "WellB07". Where a name has several words of that form, as
/// "iPSC_d10_B07" does, the other names show which is the well.
std::vector<std::optional<WellInName>> wellsIn(const std::vector<std::string>& names);
std::optional<Well> wellIn(const std::string& name);

}  // namespace cellreel
