#pragma once

#include <tiffio.h>

#include <string>

#include "core/base/files.hpp"

namespace cellreel {

/// An open libtiff file that keeps the library's complaint instead of printing it.
class TiffHandle {
 public:
  TiffHandle(const Path& path, const char* mode);
  /// Without a file, for the library's decoders alone.
  TiffHandle();
  TiffHandle(const TiffHandle&) = delete;
  TiffHandle& operator=(const TiffHandle&) = delete;
  ~TiffHandle();

  /// Null where the file could not be opened.
  TIFF* get() const { return tiff_; }
  /// The first error since the last call.
  std::string takeError();

 private:
  std::string error_;
  TIFF* tiff_ = nullptr;
};

}  // namespace cellreel
