#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cellreel {

/// A place on a plate, from 0.
struct Well {
  int row = 0;
  int column = 0;

  /// "A", and after "Z" comes "AA".
  std::string rowName() const;
  /// "B07"
  std::string name() const;
  auto operator<=>(const Well&) const = default;
};

/// The well that the name of a position holds, as in "B07", "b7_s2", "B/7/0" or "WellB07". It begins at `start`.
std::optional<Well> wellIn(const std::string& name, std::size_t* start = nullptr);
/// All of them hold a well. "s1", "s2" and "f1", "f2" are more likely fields than one row of a plate.
bool areWells(const std::vector<std::string>& names);
}  // namespace cellreel
