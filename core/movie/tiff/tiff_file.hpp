#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "core/movie/samples.hpp"
#include "core/movie/tiff/tiff_handle.hpp"

namespace cellreel {

struct TiffPage {
  u64 directory = 0;
  Size size;
  SampleType type = SampleType::UInt16;
  int bits = 16;
  int samples = 1;
  bool colour = false;
  /// Where the pixels start, if they are uncompressed, interleaved and in one piece.
  std::optional<u64> plainOffset;

  u64 plainBytes() const { return size.pixels() * samples * bytesPerSample(type); }
  bool matches(const TiffPage& other) const {
    return size == other.size && type == other.type && samples == other.samples;
  }
};

/// The pages of one TIFF file, whatever they mean. Reading is safe from any thread.
class TiffFile {
 public:
  explicit TiffFile(Path path);

  const Path& path() const { return path_; }
  u64 bytes() const { return bytes_; }
  /// At least one. Thumbnails, and pages that the file's end cuts off, are left out.
  const std::vector<TiffPage>& pages() const { return pages_; }
  bool cutShort() const { return cutShort_; }
  /// Where the last readable directory lies, even if its pixels are cut off.
  u64 lastDirectory() const { return lastDirectory_; }
  const std::string& description() const { return description_; }
  /// 1 / XResolution, in the unit that the description gives.
  std::optional<double> pixelWidth() const { return pixelWidth_; }
  bool measuresInCentimetres() const { return centimetres_; }
  bool isMetaMorphStack() const { return metaMorphStack_; }
  bool isLsm() const { return lsm_; }

  void read(const TiffPage& page, int sample, const Frame& frame) const;

 private:
  void readHeadTags();
  std::optional<TiffPage> describeDirectory() const;
  void readPlain(const TiffPage& page, u64 offset, int sample, const Frame& frame) const;
  void readEncoded(const TiffPage& page, int sample, const Frame& frame) const;
  [[noreturn]] void fail(std::string_view cause) const;

  Path path_;
  mutable std::mutex mutex_;
  mutable TiffHandle handle_;
  u64 bytes_ = 0;
  u64 lastDirectory_ = 0;
  std::vector<TiffPage> pages_;
  std::string description_;
  std::optional<double> pixelWidth_;
  bool cutShort_ = false;
  bool swapped_ = false;
  bool centimetres_ = false;
  bool metaMorphStack_ = false;
  bool lsm_ = false;
};

}  // namespace cellreel
