#pragma once

#include <array>

#include "core/formats/readers.hpp"

namespace cellreel {

/// 0 for TIFF, 1 for PNG and 2 for JPEG. Nothing for any other file, a hidden one or a thumbnail.
std::optional<int> imageKindOf(const Path& file);
/// Its name has a word such as "masks" or "flows", as the files have that other programs write beside the frames.
bool isNamedAsAResult(const Path& file);

/// The images that a folder, one of its frames or an index file may stand for.
class Listing {
 public:
  Listing(const Path& member, const FolderChoice& choice);

  const Path& folder() const { return folder_; }
  /// The frame that stands for its series, or nothing.
  Path ownFrame() const { return !whole_ && imageKindOf(member_) ? folder_ / member_.filename() : Path(); }
  /// Only one kind counts, so that a preview picture among the frames is left out.
  const std::vector<Path>& images() const { return images_; }
  /// The masks and the like that were left out.
  const std::vector<Path>& results() const { return results_; }
  /// Its `.nd` files.
  const std::vector<Path>& metaMorphIndexes() const { return metaMorphIndexes_; }
  /// From the folder, without the ending.
  std::string nameOf(const Path& image) const;
  bool unchanged() const;

 private:
  std::vector<Path> add(const Path& folder);
  void chooseImages(const FolderChoice& choice);

  Path member_;
  bool whole_;
  Path folder_;
  std::vector<Path> images_;
  std::vector<Path> results_;
  std::vector<Path> metaMorphIndexes_;
  std::vector<std::pair<Path, std::filesystem::file_time_type>> stamps_;
  int entries_ = 0;
};

}  // namespace cellreel
