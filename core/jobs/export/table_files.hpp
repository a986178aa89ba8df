#pragma once

#include <list>

#include "core/base/files.hpp"
#include "core/engine/measuring/measurer.hpp"
#include "core/results/movie_tables.hpp"
#include "core/results/rates.hpp"

namespace cellreel {

/// The names of a recipe's tables. For "T.csv", the first measured stage has that and "T-frames.csv", and each other
/// "T-ID.csv" and "T-ID-frames.csv". The first tracks go to "T-tracks.csv", and any others to "T-ID-tracks.csv".
/// Their mean squared displacements have "msd" in the place of "tracks", and an assay's events their own word.
struct TableNames {
  struct OfStage {
    Path cells;
    Path frames;
    /// Empty unless it is the first whose cells have such a table.
    Path tracks{};
    Path msd{};
    Path events{};
  };

  TableNames(const Path& path, const Recipe& recipe);

  std::vector<Path> written() const;
  /// Those of the first tracks that are not written.
  std::vector<Path> stale() const;
  /// With those of the first tracks even if nothing is tracked, since an export then removes them.
  std::vector<Path> all() const;
  /// The other files of the run that wrote the first table, if they lie on the disk as it left them.
  std::vector<Path> leftOfTheEarlierRun() const;

  std::vector<OfStage> stages;
  Path firstTracks;
  Path firstMsd;
};

/// Cells go to the disk as they come, and nothing appears before `commit`.
class TableFiles {
 public:
  TableFiles(const TableNames& names, bool overwrite);

  /// One frame's tables with the text of their cells, which takes long enough to be made on the thread that measures.
  struct Rows {
    /// Only files need the text.
    Rows(FrameTables measured, bool withText);

    FrameTables tables;
    std::vector<std::string> cellTexts;
  };
  void add(const Rows& rows);
  /// Writes what remains. Only this can meet a full disk.
  void finish(const std::vector<MovieTables>& tables, const MovieInfo& movie, FrameRange range, const Recipe& recipe,
              const FitChoice& fit, const std::vector<std::string>& notices);
  void commit();

 private:
  struct StageFiles {
    StageFiles(const TableNames::OfStage& names, bool overwrite);

    PendingFile cellsFile;
    PendingFile framesFile;
    PendingFile columnsFile;
    std::optional<PendingFile> tracksFile;
    std::optional<PendingFile> msdFile;
    std::optional<PendingFile> eventsFile;
    GrowingText cellsText;
    bool hasHeader = false;
  };

  std::list<StageFiles> stages_;
  /// An earlier run's tables, which would pass for this one's.
  std::vector<Path> stale_;
  std::set<std::string> fileEndings_;
};

}  // namespace cellreel
