#pragma once

#include <memory>

#include "core/movie/movie.hpp"
#include "core/movie/tiff/tiff_file.hpp"

namespace cellreel {

struct PageInFile {
  std::shared_ptr<const TiffFile> file;
  TiffPage page;
};

/// What a TIFF dialect says about its pages. Here the samples of a page count as one channel.
struct TiffLayout {
  MovieInfo info;
  /// In the order of `MovieInfo::numberOf`. Pages that were never written have no file, or are left off the end.
  std::vector<PageInFile> pages;
  /// Added to each stored value.
  float valueOffset = 0;
};

TiffLayout plainLayout(const std::shared_ptr<const TiffFile>& file);
std::optional<TiffLayout> imageJLayout(const std::shared_ptr<const TiffFile>& file);
std::optional<TiffLayout> omeLayout(const std::shared_ptr<const TiffFile>& file, int position);

}  // namespace cellreel
