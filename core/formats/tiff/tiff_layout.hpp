#pragma once

#include "core/formats/readers.hpp"
#include "core/formats/tiff/tiff_file.hpp"

namespace cellreel {

using TiffPointer = std::shared_ptr<const TiffFile>;

struct PageInFile {
  TiffPointer file;
  TiffPage page;
};

/// What a TIFF dialect says about its pages. Here the samples of a page count as one channel.
struct TiffLayout {
  MovieInfo info;
  /// In the order of `MovieInfo::numberOf`. Pages that were never written have no file, or are left off the end.
  std::vector<PageInFile> pages;

  /// Gives a file of one directory the planes that follow its first, as far as they are there.
  void addPagesBackToBack(u64 count);
};

/// Converts between planes and their numbers in an order such as "ZCT", fastest first.
class PlaneOrder {
 public:
  PlaneOrder(std::string_view order, const MovieInfo& info);
  i64 numberOf(Plane plane) const { return plane.time * time_ + plane.channel * channel_ + plane.slice * slice_; }
  Plane planeAt(i64 number) const {
    return {static_cast<int>(number / time_ % info_.frames), static_cast<int>(number / channel_ % info_.channels),
            static_cast<int>(number / slice_ % info_.slices)};
  }

 private:
  const MovieInfo& info_;
  i64 time_ = 1;
  i64 channel_ = 1;
  i64 slice_ = 1;
};

TiffLayout plainLayout(const TiffPointer& file);
// Each of these gives nothing for a file of another dialect.
std::optional<TiffLayout> microManagerLayout(const TiffPointer& file, std::optional<int> position);
std::optional<TiffLayout> omeLayout(const TiffPointer& file, std::optional<int> position);
std::optional<TiffLayout> metaMorphLayout(const TiffPointer& file);
std::optional<TiffLayout> imageJLayout(const TiffPointer& file);
/// What Python's tifffile writes for an array.
std::optional<TiffLayout> shapedLayout(const TiffPointer& file);

/// Adds what Micro-Manager notes in a file of one plane.
void addMicroManagerNotes(const TiffFile& file, MovieInfo& info);

constexpr u16 lsmTag = 34412;
MoviePointer openLsmMovie(const Path& path, std::optional<int> position);

}  // namespace cellreel
