#pragma once

#include "core/formats/position.hpp"

namespace cellreel {

/// One position of one movie in a batch's tables.
struct Site {
  /// As it was listed.
  std::string movie;
  std::optional<int> position{};
  Position place{};

  /// The movie's file or folder, without its ending.
  std::string stem() const;
  /// Its position's name, or else its movie's.
  std::string shortName() const { return place.name.empty() ? stem() : place.name; }
  std::string title() const;
  /// Unless only a doubtful reading of a file's name gives it.
  std::optional<Well> sureWell() const { return place.wellIsDoubtful ? std::nullopt : place.well; }
  bool operator==(const Site&) const = default;
};

/// With their wells and plates as `placedOnPlates` gives them.
std::vector<Site> placedSites(std::vector<Site> sites);
/// The same for tables that give only the names of movies and positions.
std::vector<Site> sitesPlacedByName(std::vector<Site> sites);

}  // namespace cellreel
