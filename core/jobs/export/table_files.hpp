#pragma once

#include <fstream>
#include <list>

#include "core/base/files.hpp"
#include "core/results/measurer.hpp"
#include "core/results/summary.hpp"

namespace cellreel {

/// The names of a recipe's tables. For "T.csv", the first measured stage has that and "T-frames.csv", and each other
/// "T-ID.csv" and "T-ID-frames.csv".
struct TableNames {
  TableNames(const Path& path, const Recipe& recipe);

  /// With "T-tracks.csv" even if nothing is tracked, since an export then removes it.
  std::vector<Path> all() const;
  std::vector<Path> written() const;

  std::vector<Path> cells;
  std::vector<Path> frames;
  Path tracks;
  /// Among the measured stages, the one whose tracks are listed.
  std::optional<std::size_t> tracked;
};

/// Cells go to the disk as they come, and nothing appears before `commit`.
class TableFiles {
 public:
  TableFiles(TableNames names, bool overwrite);

  void add(int frame, const FrameTables& tables);
  /// Writes what remains. Only this can meet a full disk. `lineage` is that of the tracked stage.
  void finish(const Lineage* lineage, const MovieInfo& movie, FrameRange range);
  void commit();

  /// The first measured stage's table of frames.
  const Table& frames() const { return stages_.front().frames; }

 private:
  struct StageFiles {
    StageFiles(const Path& cellsPath, const Path& framesPath, bool overwrite)
        : path(cellsPath),
          cellsFile(cellsPath, overwrite),
          framesFile(framesPath, overwrite),
          stream(cellsFile.temporary(), std::ios::binary) {}

    Path path;
    PendingFile cellsFile;
    PendingFile framesFile;
    std::ofstream stream;
    Table frames;
  };

  TableNames names_;
  std::list<StageFiles> stages_;
  std::optional<PendingFile> tracks_;
  TrackCensus census_;
};

}  // namespace cellreel
