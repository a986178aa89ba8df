#pragma once

#include "core/jobs/session/project.hpp"
#include "core/results/experiment/conditions.hpp"

namespace cellreel {

constexpr std::array<std::string_view, 3> batchEndings{".tif", ".ome.tif", ".ome.zarr"};

/// One recipe for many movies.
struct Experiment {
  /// Files, folders or projects. A project brings its movie's corrections, but not its chain.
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
};

/// One position of one movie.
struct Field {
  /// As it was listed.
  std::string listed;
  /// With a position.
  MovieChoice movie;
  std::string positionName;
  /// The experiment's, with this movie's own channel and markup.
  Recipe recipe;
  /// The folder of its results. It does not depend on what else is listed.
  std::string name;
  /// Deals fields out to shards, also when another movie opens for some shards only.
  int turn = 0;
  /// Why the movie does not open, or nothing.
  std::string failure;

  /// For messages and legends.
  std::string title;
  /// `stampOfFiles`, if it is the same for all positions and so taken only once; or nothing.
  std::string sharedStamp{};
};

/// Opens each movie to count its positions. A movie that is listed twice, or by several of its files, is taken once.
std::vector<Field> fieldsOf(const Experiment& experiment, const std::stop_token& stop = {});

std::vector<Site> sitesOf(const std::vector<Field>& fields);
/// Those that the folder holds from an earlier batch, or else those of a demo, or none.
Conditions knownConditions(const Experiment& experiment);
/// Where a batch keeps its conditions.
constexpr const char* layoutName = "layout.csv";

/// Eight hexadecimal digits that are the same on every machine.
std::string checksumOf(std::string_view text);

/// Reading the pixels of an experiment again would take about as long as computing it, so sizes and dates stand in.
std::string stampOfFiles(const MovieInfo& info);
/// The same for every spelling of a path.
std::string resolvedLocation(const std::string& location);

}  // namespace cellreel
