#pragma once

#include <fstream>
#include <optional>
#include <vector>

#include "core/base/files.hpp"
#include "core/formats/samples.hpp"

namespace cellreel {

struct TiffStack {
  Size size;
  SampleType type = SampleType::UInt16;
  int pages = 1;
  std::string description{};
  std::optional<double> pixelsPerUnit{};
  /// Beyond 4 GB, stay a classic TIFF with one directory, as ImageJ does, instead of becoming a BigTIFF.
  bool imageJ = false;
  double pixelAspect = 1;
};

/// Streams uncompressed pages. ImageJ assumes that they lie back to back, which libtiff cannot arrange.
class TiffWriter {
 public:
  /// `path` is new or empty. `shownPath` is the name that errors give.
  TiffWriter(const Path& path, Path shownPath, TiffStack stack);
  /// One page of samples in host byte order.
  void write(const void* samples);
  void readBack(int page, void* samples);
  void close();

 private:
  std::string directory(int page, u64 offset) const;
  void put(const void* bytes, u64 count);

  Path path_;
  Path shownPath_;
  TiffStack stack_;
  u64 pageBytes_;
  bool big_ = false;
  int directories_ = 1;
  u64 dataOffset_ = 0;
  std::ofstream stream_;
};

}  // namespace cellreel
