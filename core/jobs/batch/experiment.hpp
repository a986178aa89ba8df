#pragma once

#include "core/jobs/session/project.hpp"
#include "core/results/experiment/batch_index.hpp"
#include "core/results/experiment/conditions.hpp"

namespace cellreel {

constexpr std::array<std::string_view, 3> batchEndings{".tif", ".ome.tif", ".ome.zarr"};

/// One recipe for many movies.
struct Experiment {
  /// Files, folders or projects. A project brings its movie's corrections, but not its recipe.
  std::vector<std::string> movies;
  /// Without a position, all are taken.
  MovieOptions options;
  /// Its markup belongs to the ruler.
  Recipe recipe;
  Path folder;
  /// Of each result's frames: one of `batchEndings`, or empty for none.
  std::string ending = ".tif";
  std::optional<FrameRange> fit{};
  /// The movie whose derived values all others take.
  std::optional<MovieChoice> ruler{};
  Selection rulerSelection{};
  /// It goes before a project's, and that before the recipe's.
  Selection selection{};
  /// No result depends on them, only the joined tables.
  Conditions conditions{};
  /// The corrections and the calibration of each hold for its own movie only. The recipe comes from the first.
  std::vector<Project> projects{};
};

/// One position of one movie.
struct BatchPosition {
  /// As it was listed.
  std::string listed;
  /// With a position.
  MovieChoice movie;
  Position place;
  /// The experiment's, with this movie's own channel and markup.
  Recipe recipe;
  /// The folder of its results. It does not depend on what else is listed.
  std::string name;
  /// Deals positions out to shards, also when another movie opens for some shards only.
  int turn = 0;
  /// Why the movie does not open, or nothing.
  std::string failure{};

  /// For messages and legends.
  std::string title;
  /// `stampOfFiles`, if it is the same for all positions and so taken only once; or nothing.
  std::string sharedStamp{};
  /// Equal for positions whose pixels have one size, as far as their movies say.
  std::string optics{};
};

/// All that a batch computes.
struct PositionList {
  std::vector<BatchPosition> positions;
  std::vector<std::string> notices;
};

/// Opens each movie to count its positions. One that is listed twice, in whatever way, is taken once.
PositionList positionsToRun(const Experiment& experiment, const std::stop_token& stop = {});

std::vector<Site> sitesOf(const std::vector<BatchPosition>& positions);
/// Those that the folder holds from an earlier batch, or else those of a demo, or none.
Conditions knownConditions(const Experiment& experiment);

/// Reading the pixels of an experiment again would take about as long as computing it, so sizes and dates stand in.
std::string stampOfFiles(const MovieInfo& info);
/// The same for every spelling of a path.
std::string resolvedLocation(const std::string& location);

}  // namespace cellreel
