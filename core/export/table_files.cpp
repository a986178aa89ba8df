#include "core/export/table_files.hpp"

namespace cellreel {

TableFiles::TableFiles(const Path& path, bool withTracks, bool overwrite)
    : path_(path),
      cells_(path, overwrite),
      frames_(namesFor(path)[1], overwrite),
      stream_(cells_.temporary(), std::ios::binary) {
  if (withTracks) tracks_.emplace(namesFor(path)[2], overwrite);
}

std::array<Path, 3> TableFiles::namesFor(const Path& path) {
  const auto beside = [&](const char* word) {
    return path.parent_path() / (path.stem().string() + word + path.extension().string());
  };
  return {path, beside("-frames"), beside("-tracks")};
}

void TableFiles::add(const Table& cells) {
  if (!std::exchange(headed_, true)) stream_ << cells.csvHeader();
  if (!(stream_ << cells.csvRows())) failToWrite(path_, std::generic_category().message(errno));
}

void TableFiles::finish(const Table& frames, const Table& tracks) {
  stream_.close();
  if (!stream_) failToWrite(path_, std::generic_category().message(errno));
  frames_.write(frames.csv());
  if (tracks_) tracks_->write(tracks.csv());
}

void TableFiles::commit() {
  frames_.commit();
  if (tracks_) tracks_->commit();
  cells_.commit();
}

}  // namespace cellreel
