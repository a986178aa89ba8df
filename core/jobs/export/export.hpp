#pragma once

#include "core/base/table.hpp"
#include "core/engine/binding.hpp"
#include "core/formats/frame_range.hpp"
#include "core/formats/frame_sink.hpp"
#include "core/methods/inspection/movie_check.hpp"
#include "core/results/movie_tables.hpp"
#include "core/results/rates.hpp"

namespace cellreel {

/// What an export calls its last pass when it reports progress.
constexpr const char* exportingTask = "Exporting";

struct ExportRequest {
  Source source;
  Recipe recipe;
  /// Empty to compute without writing.
  Path path{};
  std::optional<FrameRange> range{};
  bool overwrite = false;
  /// Where the measurements go, and the tracks in each of their formats; empty for none.
  Path table{};
  Path ctc{};
  Path geff{};
  Path trackMate{};
  /// The id of the stage that goes to `path`; empty for the last. A measured stage has the places and the numbers that
  /// its table has.
  std::string stage{};
  /// In place of the source's own. Only for a recipe without stages.
  bool allChannels = false;
  bool allSlices = false;
  /// In place of `path`, for a caller that takes the frames itself. Its labels have 32 bits.
  std::function<std::unique_ptr<FrameSink>(const SinkSpec&)> openFrames{};
  /// In place of `table`: the report holds the cells too.
  bool reportsCells = false;
  /// The frames through which the tables' rates are fitted; nothing for those that suit.
  std::optional<FrameRange> fit{};
  /// Called when all is computed, just before the files take their names.
  std::function<void()> beforeCommit{};

  bool measures() const { return !table.empty() || reportsCells; }
  bool writesTracks() const { return !ctc.empty() || !geff.empty() || !trackMate.empty(); }
};

struct ExportReport {
  int frames = 0;
  double totalMs = 0;
  /// Means for one frame.
  std::vector<StageTime> stages;
  double uploadMs = 0;
  double downloadMs = 0;
  /// Of the last pass, which writes.
  Pace pace;
  std::vector<std::string> notices;
  /// The values that the recipe left to the movie, as "ID.PARAM".
  std::map<std::string, double> derived;
  /// By stage id.
  std::map<std::string, std::string> models;
  Table series;
  MovieCheck check;
  /// One for each measured stage, if the request measures.
  std::vector<MovieTables> tables;

  /// Those of the first measured stage; none without one.
  RateSummary rates(std::optional<FrameRange> fit) const;
};

/// Throws if the request cannot be met, as far as that shows without reading a frame.
void refuseEarly(const ExportRequest& request);

/// Streams the recipe's result to a file that appears whole or not at all. Reading, computing and writing overlap.
ExportReport exportMovie(Engine& engine, const ExportRequest& request, const Progress& progress = {},
                         const std::stop_token& stop = {});

}  // namespace cellreel
