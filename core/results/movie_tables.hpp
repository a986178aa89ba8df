#pragma once

#include "core/engine/measuring/measurer.hpp"
#include "core/engine/measuring/track_tables.hpp"

namespace cellreel {

/// "T-frames.csv" for "T.csv" and "frames".
Path tableBeside(const Path& table, const std::string& word);

/// One measured stage's tables, gathered frame by frame.
class MovieTables {
 public:
  /// One for each of the measurer's stages. The table of cells is large, so it may be left without rows.
  static std::vector<MovieTables> of(const Measurer& measurer, const MovieInfo& movie, bool withCells);

  void add(int frame, const StageTables& tables);
  /// Adds the warnings and the tracks.
  void finish(const MovieCheck& check, const MovieInfo& movie, FrameRange range);

  std::string id;
  std::vector<Rate> rates;
  Table cells;
  Table frames;
  TrackTables ofTracks;
  /// One row: the means over all tracks of the usual measures that assays give them.
  Table meansOfTracks;
  /// Only the tracks that the cells have, since a stage after tracking may drop some. Null if they are not tracked.
  std::shared_ptr<const Lineage> lineage;

 private:
  Subject subject_;
  bool withCells_ = true;
  /// By label.
  std::vector<bool> seen_;
  std::map<int, std::vector<u32>> labelsByFrame_;
};

}  // namespace cellreel
