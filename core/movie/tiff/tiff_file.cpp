#include "core/movie/tiff/tiff_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "core/base/error.hpp"
#include "core/movie/movie.hpp"

#include "core/movie/binary_file.hpp"

namespace cellreel {
namespace {

template <class T>
T field(TIFF* tiff, u32 tag) {
  T value{};
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return value;
}

std::optional<SampleType> sampleTypeOf(int format, int bits) {
  if (format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID) {
    if (bits <= 16) return bits <= 8 ? SampleType::UInt8 : SampleType::UInt16;
    if (bits == 32) return SampleType::UInt32;
  }
  if (format == SAMPLEFORMAT_INT && bits == 8) return SampleType::Int8;
  if (format == SAMPLEFORMAT_INT && bits == 16) return SampleType::Int16;
  if (format == SAMPLEFORMAT_INT && bits == 32) return SampleType::Int32;
  if (format == SAMPLEFORMAT_IEEEFP && bits == 32) return SampleType::Float32;
  if (format == SAMPLEFORMAT_IEEEFP && bits == 64) return SampleType::Float64;
  return {};
}

/// Packed samples run from the most significant bit.
void unpackRow(const u8* row, int bits, int sample, int samples, int count, u16* out) {
  for (int x = 0; x < count; ++x) {
    const int first = (x * samples + sample) * bits;
    u32 value = 0;
    for (int byte = first / 8; byte <= (first + bits - 1) / 8; ++byte) value = value << 8U | row[byte];
    out[x] = static_cast<u16>(value >> (7 - (first + bits - 1) % 8) & ((1U << bits) - 1));
  }
}

void swapBytes(void* samples, std::size_t sampleBytes, std::size_t bytes) {
  const auto count = static_cast<tmsize_t>(bytes / sampleBytes);
  if (sampleBytes == 2) TIFFSwabArrayOfShort(static_cast<u16*>(samples), count);
  if (sampleBytes == 4) TIFFSwabArrayOfLong(static_cast<u32*>(samples), count);
  if (sampleBytes == 8) TIFFSwabArrayOfDouble(static_cast<double*>(samples), count);
}

}  // namespace

// "m" turns off memory mapping, which crashes when a file shrinks; "c" keeps strips as they are stored.
TiffFile::TiffFile(Path path) : path_(std::move(path)), handle_(path_, "rmc") {
  TIFF* tiff = handle_.get();
  if (tiff == nullptr) fail(fmt::format("it is cut short, damaged or not a TIFF file ({})", handle_.takeError()));
  bytes_ = std::filesystem::file_size(path_);
  readHeadTags();
  while (true) {
    lastDirectory_ = TIFFCurrentDirOffset(tiff);
    if ((field<u32>(tiff, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) == 0) {
      const auto page = describeDirectory();
      cutShort_ = !page;
      if (!page) break;
      pages_.push_back(*page);
    }
    if (TIFFLastDirectory(tiff) != 0) break;
    cutShort_ = TIFFReadDirectory(tiff) == 0;
    if (cutShort_) break;
  }
  if (pages_.empty())
    fail(cutShort_ ? "it is cut short before the end of its first frame" : "it holds only thumbnails");
}

void TiffFile::fail(std::string_view cause) const {
  throw InputError(fmt::format("Cannot read {}: {}.", inQuotes(path_), cause));
}

void TiffFile::readHeadTags() {
  constexpr u32 metaMorphPlanes = 33629;
  constexpr u32 lsmInfo = 34412;
  TIFF* tiff = handle_.get();
  swapped_ = TIFFIsByteSwapped(tiff) != 0;
  if (const auto* text = field<const char*>(tiff, TIFFTAG_IMAGEDESCRIPTION)) description_ = text;
  if (const auto resolution = field<float>(tiff, TIFFTAG_XRESOLUTION); resolution > 0) pixelWidth_ = 1.0 / resolution;
  centimetres_ = field<u16>(tiff, TIFFTAG_RESOLUTIONUNIT) == RESUNIT_CENTIMETER;
  lsm_ = TIFFFindField(tiff, lsmInfo, TIFF_ANY) != nullptr;
  u32 planes = 0;
  void* values = nullptr;
  metaMorphStack_ = TIFFFindField(tiff, metaMorphPlanes, TIFF_ANY) != nullptr &&
                    TIFFGetField(tiff, metaMorphPlanes, &planes, &values) != 0 && planes > 1;
}

std::optional<TiffPage> TiffFile::describeDirectory() const {
  TIFF* tiff = handle_.get();
  const auto width = field<u32>(tiff, TIFFTAG_IMAGEWIDTH);
  const auto height = field<u32>(tiff, TIFFTAG_IMAGELENGTH);
  if (width == 0 || height == 0 || width > maxFrameSide || height > maxFrameSide)
    fail(fmt::format("its frames are {} × {} pixels, and a side must be 1 to {}", width, height, maxFrameSide));
  const int bits = field<u16>(tiff, TIFFTAG_BITSPERSAMPLE);
  const auto type = sampleTypeOf(field<u16>(tiff, TIFFTAG_SAMPLEFORMAT), bits);
  if (!type)
    fail(fmt::format("its kind of {}-bit sample is not supported. Save it as 8-bit, 16-bit or 32-bit float", bits));
  const auto compression = field<u16>(tiff, TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0)
    fail(
        fmt::format("TIFF compression {} is not supported. Save it uncompressed, or with LZW or deflate", compression));
  const auto photometric = field<u16>(tiff, TIFFTAG_PHOTOMETRIC);
  if (photometric == PHOTOMETRIC_YCBCR && compression != COMPRESSION_JPEG)
    fail("YCbCr pixels are not supported. Save it as RGB");
  if (field<u32>(tiff, TIFFTAG_IMAGEDEPTH) > 1)
    fail("volumetric TIFF pages are not supported. Save it with one page for each slice");

  TiffPage page{TIFFCurrentDirOffset(tiff),
                {static_cast<int>(width), static_cast<int>(height)},
                *type,
                bits,
                field<u16>(tiff, TIFFTAG_SAMPLESPERPIXEL),
                false,
                {}};
  page.colour = page.samples >= 3 && (photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_YCBCR);
  const bool tiled = TIFFIsTiled(tiff) != 0;
  bool plain = compression == COMPRESSION_NONE && !tiled &&
               static_cast<std::size_t>(bits) == 8 * bytesPerSample(*type) &&
               field<u16>(tiff, TIFFTAG_FILLORDER) == FILLORDER_MSB2LSB &&
               (page.samples == 1 || field<u16>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG);
  const u64 start = TIFFGetStrileOffset(tiff, 0);
  const u64 stripBytes = TIFFStripSize64(tiff);
  const u32 pieces = tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
  for (u32 piece = 0; piece < pieces; ++piece) {
    const u64 offset = TIFFGetStrileOffset(tiff, piece);
    if (offset == 0 || offset + TIFFGetStrileByteCount(tiff, piece) > bytes_) return {};
    plain = plain && offset == start + piece * stripBytes;
  }
  if (plain && start + page.plainBytes() > bytes_) return {};
  if (plain) page.plainOffset = start;
  return page;
}

void TiffFile::read(const TiffPage& page, int sample, const Frame& frame) const {
  if (page.plainOffset)
    readPlain(page, *page.plainOffset, sample, frame);
  else
    readEncoded(page, sample, frame);
}

void TiffFile::readPlain(const TiffPage& page, u64 offset, int sample, const Frame& frame) const {
  const BinaryFile file(path_);
  const std::size_t sampleBytes = bytesPerSample(page.type);
  const auto readInto = [&](void* target, std::size_t bytes) {
    file.read(std::exchange(offset, offset + bytes), target, bytes);
    if (swapped_) swapBytes(target, sampleBytes, bytes);
  };
  if (page.samples == 1 && (page.type == SampleType::UInt16 || page.type == SampleType::Float32)) {
    readInto(frame.data(), frame.bytes());
    return;
  }
  std::vector<u8> row(page.plainBytes() / page.size.height);
  for (int y = 0; y < page.size.height; ++y) {
    readInto(row.data(), row.size());
    loadSamples(&row[sample * sampleBytes], page.type, page.samples * sampleBytes, page.size.width, frame, 0, y);
  }
}

void TiffFile::readEncoded(const TiffPage& page, int sample, const Frame& frame) const {
  const std::scoped_lock lock(mutex_);
  TIFF* tiff = handle_.get();
  handle_.takeError();
  const auto failToDecode = [&] { fail(fmt::format("its pixels are damaged or cut short ({})", handle_.takeError())); };
  if (TIFFSetSubDirectory(tiff, page.directory) == 0) failToDecode();
  if (field<u16>(tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR)
    TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const bool planar = field<u16>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const auto side = [&](u32 tag) { return static_cast<int>(clamped<u32>(field<u32>(tiff, tag), 1, maxFrameSide)); };
  const Size piece = tiled ? Size{side(TIFFTAG_TILEWIDTH), side(TIFFTAG_TILELENGTH)}
                           : Size{page.size.width, side(TIFFTAG_ROWSPERSTRIP)};
  const tmsize_t rowBytes = tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
  if (rowBytes <= 0 || (tiled && field<u32>(tiff, TIFFTAG_TILEWIDTH) > maxFrameSide)) failToDecode();
  const auto plane = static_cast<u16>(planar ? sample : 0);
  const int first = planar ? 0 : sample;
  const int interleaved = planar ? 1 : page.samples;
  const std::size_t sampleBytes = bytesPerSample(page.type);
  std::vector<u8> buffer(rowBytes * (tiled ? piece.height : lesser(piece.height, page.size.height)));
  for (int top = 0; top < page.size.height; top += piece.height)
    for (int left = 0; left < page.size.width; left += piece.width) {
      const int rows = lesser(piece.height, page.size.height - top);
      const int count = lesser(piece.width, page.size.width - left);
      const tmsize_t decoded =
          tiled
              ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane), buffer.data(), std::ssize(buffer))
              : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), buffer.data(), std::ssize(buffer));
      if (decoded < rows * rowBytes) failToDecode();
      for (int y = 0; y < rows; ++y) {
        const u8* row = &buffer[y * rowBytes];
        if (static_cast<std::size_t>(page.bits) != 8 * sampleBytes)
          unpackRow(row, page.bits, first, interleaved, count, &frame.view<u16>()(left, top + y));
        else
          loadSamples(row + first * sampleBytes, page.type, interleaved * sampleBytes, count, frame, left, top + y);
      }
    }
}

}  // namespace cellreel
