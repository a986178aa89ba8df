#pragma once

#include <fstream>

#include "core/base/files.hpp"
#include "core/results/measurer.hpp"

namespace cellreel {

/// The table of cells under its given name, and beside it those of frames and of tracks. Cells go to the disk as they
/// come, and nothing appears before `commit`.
class TableFiles {
 public:
  TableFiles(const Path& path, bool withTracks, bool overwrite);

  /// "cells.csv", "cells-frames.csv" and "cells-tracks.csv".
  static std::array<Path, 3> namesFor(const Path& path);
  void add(const Table& cells);
  /// Writes what remains. Only this can meet a full disk.
  void finish(const Table& frames, const Table& tracks);
  void commit();

 private:
  Path path_;
  PendingFile cells_;
  PendingFile frames_;
  PendingFile tracks_;
  bool withTracks_;
  std::ofstream stream_;
  bool headed_ = false;
};

}  // namespace cellreel
