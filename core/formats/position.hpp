#pragma once

#include "core/base/files.hpp"
#include "core/formats/wells.hpp"

namespace cellreel {

/// Where one position of a recording lies. A reader fills in what its format states.
struct Position {
  std::string name;
  /// Equal for the wells of one plate.
  std::string plate{};
  std::optional<Well> well{};
  /// Tells the positions of one well apart.
  std::string field{};
  /// The movie that holds it. A reader gives it only for a position that is a whole file in a folder of movies.
  Path file{};
  /// Only a file's name suggests the well, and might mean something else, as the "D10" of a tenth day does.
  bool wellIsDoubtful = false;

  bool operator==(const Position&) const = default;
};

struct MovieInfo;

/// One for each position, with its file. Where the reader knows no wells, names such as "B2-Site_0" give them.
std::vector<Position> positionsOf(const MovieInfo& movie);
/// The same for positions of which only the names are known.
void takeWellsFromNames(std::vector<Position>& ofOneMovie);
/// For the positions of any movies together: takes missing wells from the files' names, and tells the plates apart.
std::vector<Position> placedOnPlates(std::vector<Position> positions);

/// A movie's path with forward slashes, and without an ending such as ".ome.tif".
std::string withoutEnding(const std::string& movie);

}  // namespace cellreel
