#pragma once

#include "core/formats/movie.hpp"
#include "core/formats/tiff/tiff_directory.hpp"

namespace cellreel {

struct TiffPage {
  u64 directory = 0;
  Size size;
  SampleType type = SampleType::UInt16;
  int bits = 16;
  int samples = 1;
  bool colour = false;
  /// Where the pixels start, if they are uncompressed, interleaved and in one piece.
  std::optional<u64> plainOffset{};
  /// Among all the file's directories.
  i64 number = 0;
  bool samplesApart = false;

  u64 plainBytes() const { return size.pixels() * samples * bytesPerSample(type); }
  bool matches(const TiffPage& other) const {
    return size == other.size && type == other.type && samples == other.samples;
  }
};

/// The pages of one TIFF file, whatever they mean. Reading is safe from any thread, and keeps no file open, since a
/// movie may span thousands.
class TiffFile {
 public:
  explicit TiffFile(const Path& path);
  /// Only the `count` pages after `last`, or those of them that are whole, which may be none.
  TiffFile(const Path& path, const TiffPage& last, std::size_t count);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  const BinaryFile& binary() const { return file_; }
  const Path& path() const { return file_.path(); }
  const TiffDirectory& head() const { return head_; }
  /// At least one, of a whole file. Thumbnails, and pages that the file's end cuts off, are left out.
  const std::vector<TiffPage>& pages() const { return pages_; }
  bool cutShort() const { return cutShort_; }
  /// Where the last readable directory lies, even if its pixels are cut off.
  u64 lastDirectory() const { return lastDirectory_; }
  /// Of the first page.
  std::string description() const { return head_.text(descriptionTag); }
  /// 1 / XResolution, in the unit that the description gives.
  std::optional<double> pixelWidth() const { return pixelWidth_; }
  std::optional<double> pixelHeight() const { return pixelHeight_; }
  bool measuresInCentimetres() const { return centimetres_; }

  void read(const TiffPage& page, int sample, const Frame& frame) const;

  static constexpr u16 descriptionTag = 270;

 private:
  /// Of the rows of strips or tiles, those that begin from `firstRow` to before `endRow`.
  void readEncoded(const TiffPage& page, int sample, const Frame& frame, int firstRow, int endRow) const;

  BinaryFile file_;
  TiffDirectory head_;
  u64 lastDirectory_ = 0;
  std::vector<TiffPage> pages_;
  std::optional<double> pixelWidth_;
  std::optional<double> pixelHeight_;
  bool cutShort_ = false;
  bool centimetres_ = false;
};

/// Decodes rows that TIFF's LZW has packed. `source` names them in errors.
std::string unpackLzw(const Path& source, std::string packed, Size size, SampleType type, int predictor);

}  // namespace cellreel
