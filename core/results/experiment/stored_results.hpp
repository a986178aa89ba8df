#pragma once

#include <functional>

#include "core/results/experiment/batch_index.hpp"
#include "core/results/experiment/stored_table.hpp"
#include "core/results/movie_measures.hpp"
#include "core/results/stored_columns.hpp"

namespace cellreel {

/// The tables of a batch or of one run. A batch's are read from its positions' own folders, and from the joined tables
/// only where those are gone.
class StoredResults {
 public:
  /// `results` is a batch's folder, or a table of cells.
  explicit StoredResults(const Path& results);
  /// The same for one movie whose tables are in memory. `about` has what is not in their columns.
  StoredResults(const Site& site, std::shared_ptr<const MovieMeasures> measures, StoredColumns about,
                std::optional<FrameRange> fit);

  /// Calls `take` for each site, from several threads. `tracks` has no rows unless its cells keep their numbers.
  void forEachSite(const std::vector<Column>& wanted, std::vector<Column> ofTracks,
                   const std::function<void(int site, const Table& cells, const Table& tracks)>& take) const;

  /// Those of the tracks that say more than where and how fast they go.
  std::vector<Column> assayedTrackColumns() const;

  Path folder;
  /// Only the sites with results.
  Layout layout;
  /// Those that any site has.
  StoredColumns columns;
  /// Its cells were followed as they moved.
  bool tracked = false;
  /// By site. Its own folder is blank unless it is as the batch left it, and its rates are one row.
  std::vector<Path> siteFolders;
  std::vector<Table> frames;
  std::vector<Table> rates;
  std::vector<bool> calibrated;
  /// Equal for the same results.
  std::string origin;
  Words notices;

 private:
  /// False if any of them has changed.
  bool readPositions(const BatchIndex& batch);
  void readJoined();
  void requireOwnColumns() const;
  bool isFirstStage() const { return cells_.filename() == cellTableName; }

  Path cells_;
  bool joined_ = false;
  std::shared_ptr<const MovieMeasures> inMemory_;
};

}  // namespace cellreel
