#include "core/results/experiment/site.hpp"

#include <algorithm>
#include <map>

#include "core/base/text.hpp"

namespace cellreel {

std::string Site::stem() const {
  return Path(withoutEnding(movie)).filename().string();
}

std::string Site::title() const {
  const bool numbered = place.name.empty() && position > 0;
  return std::string(trimmed(stem() + " " + (numbered ? "position " + std::to_string(*position) : place.name)));
}

std::vector<Site> placedSites(std::vector<Site> sites) {
  std::vector<Position> places(sites.size());
  std::ranges::transform(sites, places.begin(), &Site::place);
  for (std::size_t index = 0; const Position& place : placedOnPlates(places)) sites[index++].place = place;
  return sites;
}

std::vector<Site> sitesPlacedByName(std::vector<Site> sites) {
  std::map<std::string, std::vector<Position>> byMovie;
  for (const Site& site : sites) byMovie[site.movie].push_back({.name = site.place.name, .file = site.movie});
  for (auto& [movie, places] : byMovie) takeWellsFromNames(places);
  std::map<std::string, std::size_t> taken;
  for (Site& site : sites) site.place = byMovie[site.movie][taken[site.movie]++];
  return placedSites(std::move(sites));
}

}  // namespace cellreel
