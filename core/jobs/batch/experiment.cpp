#include "core/jobs/batch/experiment.hpp"

#include "core/formats/demo/demo.hpp"

namespace cellreel {

std::string stampOfFiles(const MovieInfo& info) {
  return checksumOf(stampsOf(info.filesOfAllPositions ? std::span(*info.filesOfAllPositions) : info.ownFiles()));
}

std::string resolvedLocation(const std::string& location) {
  return isDemoName(location) ? location : resolved(location).string();
}

std::vector<Site> sitesOf(const std::vector<BatchPosition>& positions) {
  std::vector<Site> sites;
  sites.reserve(positions.size());
  for (const BatchPosition& position : positions)
    sites.push_back({position.listed, position.movie.options.position, position.place});
  return placedSites(sites);
}

Conditions knownConditions(const Experiment& experiment) {
  if (!experiment.folder.empty() && BatchIndex::read(experiment.folder).tables.contains(layoutName))
    if (isThere(experiment.folder / layoutName)) return readConditions(experiment.folder / layoutName);
  return experiment.movies == Words{std::string(plateDemoName)} ? parseConditions(plateDemoConditions()) : Conditions();
}

}  // namespace cellreel
