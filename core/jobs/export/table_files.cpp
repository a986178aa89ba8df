#include "core/jobs/export/table_files.hpp"

namespace cellreel {

TableFiles::TableFiles(const Path& path, bool withTracks, bool overwrite)
    : path_(path),
      cells_(path, overwrite),
      frames_(namesFor(path)[1], overwrite),
      tracks_(namesFor(path)[2], overwrite),
      withTracks_(withTracks),
      stream_(cells_.temporary(), std::ios::binary) {
  if (extensionOf(path).starts_with(".xls"))
    failToWrite(path, "tables are CSV, which Excel opens. End the name in .csv");
}

std::array<Path, 3> TableFiles::namesFor(const Path& path) {
  const auto beside = [&](const char* word) {
    return path.parent_path() / (path.stem().string() + word + path.extension().string());
  };
  return {path, beside("-frames"), beside("-tracks")};
}

void TableFiles::add(const Table& cells) {
  if (!std::exchange(headed_, true)) stream_ << cells.csvHeader();
  requireWritten(stream_ << cells.csvRows(), path_);
}

void TableFiles::finish(const Table& frames, const Table& tracks) {
  stream_.close();
  requireWritten(stream_, path_);
  frames_.write(frames.csv());
  if (withTracks_) tracks_.write(tracks.csv());
}

void TableFiles::commit() {
  frames_.commit();
  if (withTracks_)
    tracks_.commit();
  else
    std::filesystem::remove(namesFor(path_)[2]);  // an earlier run's tracks would pass for these cells'
  cells_.commit();
}

}  // namespace cellreel
