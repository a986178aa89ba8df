#include "core/formats/tiff/tiff_file.hpp"

#include <fmt/format.h>
#include <numeric>

#include "core/base/buffer_pool.hpp"
#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "core/formats/binary_file.hpp"
#include "core/formats/tiff/tiff_handle.hpp"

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
    if (bits >= 1 && bits <= 16) return bits <= 8 ? SampleType::UInt8 : SampleType::UInt16;
    return sampleTypeNamed(fmt::format("uint{}", bits));
  }
  if (format == SAMPLEFORMAT_INT) return sampleTypeNamed(fmt::format("int{}", bits));
  return format == SAMPLEFORMAT_IEEEFP ? sampleTypeNamed(fmt::format("float{}", bits)) : std::nullopt;
}

/// Packed samples run from the most significant bit.
void unpackRow(const u8* row, int bits, int sample, int samples, int count, u16* out) {
  for (int x = 0; x < count; ++x) {
    const i64 first = (static_cast<i64>(x) * samples + sample) * bits;
    u32 value = 0;
    for (i64 byte = first / 8; byte <= (first + bits - 1) / 8; ++byte) value = value << 8U | row[byte];
    out[x] = static_cast<u16>(value >> (7 - (first + bits - 1) % 8) & ((1U << bits) - 1));
  }
}

bool isThumbnail(TIFF* tiff) {
  return (field<u32>(tiff, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
}

/// Whether rows now come as differences. The library is several times as slow to add them up as a plain loop.
bool leaveDifferences(TIFF* tiff, const TiffPage& page) {
  const auto compression = field<u16>(tiff, TIFFTAG_COMPRESSION);
  const bool mayPredict = compression == COMPRESSION_LZW || compression == COMPRESSION_ADOBE_DEFLATE ||
                          compression == COMPRESSION_DEFLATE || compression == COMPRESSION_ZSTD;
  return mayPredict && page.type == SampleType::UInt16 && page.bits == 16 &&
         field<u16>(tiff, TIFFTAG_PREDICTOR) == PREDICTOR_HORIZONTAL &&
         TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_NONE) != 0;
}

/// Nothing if the file ends before the pixels do.
std::optional<TiffPage> describeDirectory(const BinaryFile& file, TIFF* tiff) {
  MovieInfo shape;
  shape.setSize(file.path(), field<u32>(tiff, TIFFTAG_IMAGEWIDTH), field<u32>(tiff, TIFFTAG_IMAGELENGTH));
  shape.setAxes(file.path(), 1, field<u16>(tiff, TIFFTAG_SAMPLESPERPIXEL), 1);
  const int bits = field<u16>(tiff, TIFFTAG_BITSPERSAMPLE);
  const auto type = sampleTypeOf(field<u16>(tiff, TIFFTAG_SAMPLEFORMAT), bits);
  if (!type)
    file.fail(
        fmt::format("its kind of {}-bit sample is not supported. Save it as 8-bit, 16-bit or 32-bit float", bits));
  const auto compression = field<u16>(tiff, TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0)
    file.fail(
        fmt::format("TIFF compression {} is not supported. Save it uncompressed, or with LZW or deflate", compression));
  const auto photometric = field<u16>(tiff, TIFFTAG_PHOTOMETRIC);
  if (photometric == PHOTOMETRIC_YCBCR && compression != COMPRESSION_JPEG)
    file.fail("YCbCr pixels are not supported. Save it as RGB");
  if (field<u32>(tiff, TIFFTAG_IMAGEDEPTH) > 1)
    file.fail("volumetric TIFF pages are not supported. Save it with one page for each slice");

  TiffPage page{TIFFCurrentDirOffset(tiff), shape.size, *type, bits, shape.channels};
  page.colour = page.samples >= 3 && (photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_YCBCR);
  page.samplesApart = field<u16>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const bool tiled = TIFFIsTiled(tiff) != 0;
  bool plain = compression == COMPRESSION_NONE && !tiled &&
               static_cast<std::size_t>(bits) == 8 * bytesPerSample(*type) &&
               field<u16>(tiff, TIFFTAG_FILLORDER) == FILLORDER_MSB2LSB && (page.samples == 1 || !page.samplesApart);
  const u64 start = TIFFGetStrileOffset(tiff, 0);
  const u64 stripBytes = TIFFStripSize64(tiff);
  const u32 pieces = tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
  for (u32 piece = 0; piece < pieces; ++piece) {
    const u64 offset = TIFFGetStrileOffset(tiff, piece);
    if (offset == 0 || !file.holds(offset, TIFFGetStrileByteCount(tiff, piece))) return {};
    plain = plain && offset == start + piece * stripBytes;
  }
  if (plain && !file.holds(start, page.plainBytes())) return {};
  if (plain) page.plainOffset = start;
  return page;
}

}  // namespace

TiffFile::TiffFile(const Path& path) : file_(path), head_(file_) {
  if (head_.entry(descriptionTag).count > maxMetadataBytes)
    file_.fail(fmt::format("its description is over the limit of {}", formatBytes(maxMetadataBytes)));
  // "m" turns off memory mapping, which crashes when a file shrinks; "c" keeps strips as they are stored.
  TiffHandle handle(path, "rmc");
  TIFF* tiff = handle.get();
  if (tiff == nullptr) file_.fail(fmt::format("it is cut short, damaged or not a TIFF file ({})", handle.takeError()));
  if (const auto resolution = field<float>(tiff, TIFFTAG_XRESOLUTION); resolution > 0) pixelWidth_ = 1.0 / resolution;
  if (const auto resolution = field<float>(tiff, TIFFTAG_YRESOLUTION); resolution > 0) pixelHeight_ = 1.0 / resolution;
  centimetres_ = field<u16>(tiff, TIFFTAG_RESOLUTIONUNIT) == RESUNIT_CENTIMETER;

  for (int directories = 0; !cutShort_;) {
    lastDirectory_ = TIFFCurrentDirOffset(tiff);
    if (!isThumbnail(tiff)) {
      const auto page = describeDirectory(file_, tiff);
      if (page) pages_.emplace_back(*page).number = directories;
      cutShort_ = !page;
    }
    if (cutShort_ || TIFFLastDirectory(tiff) != 0) break;
    // The library refuses a longer chain in the same way as a broken one, and takes seconds to get there.
    constexpr int mostPages = 1'000'000;
    constexpr int worthCounting = 50'000;
    if (++directories == worthCounting && head_.isFollowedByOver(mostPages - 1))
      file_.fail(fmt::format("it has more than {} pages", mostPages));
    cutShort_ = TIFFReadDirectory(tiff) == 0;
  }
  if (pages_.empty())
    file_.fail(cutShort_ ? "it is cut short before the end of its first frame" : "it holds only thumbnails");
}

TiffFile::TiffFile(const Path& path, const TiffPage& last, std::size_t count) : file_(path), head_(file_) {
  const TiffHandle handle(path, "rmch");
  TIFF* tiff = handle.get();
  if (tiff == nullptr || TIFFSetSubDirectory(tiff, last.directory) == 0) return;
  while (pages_.size() < count && TIFFReadDirectory(tiff) != 0) {
    if (isThumbnail(tiff)) continue;
    const auto page = describeDirectory(file_, tiff);
    if (!page || !page->matches(last)) return;
    pages_.push_back(*page);
  }
}

void TiffFile::read(const TiffPage& page, int sample, const Frame& frame) const {
  if (page.plainOffset) {
    readGrid(file_, *page.plainOffset + sample * bytesPerSample(page.type),
             SampleGrid::dense(page.type, page.size, page.samples, head_.bigEndian()), frame);
    return;
  }
  file_.requireUnchanged();
  // Each part opens the file for itself.
  constexpr int pixelsWorthAThread = 1 << 19;
  parallelInStretches(page.size.height, divideUp(pixelsWorthAThread, page.size.width),
                      [&](int first, int end) { readEncoded(page, sample, frame, first, end); });
  file_.requireUnchanged();
}

std::string unpackLzw(const Path& source, std::string packed, Size size, SampleType type, int predictor) {
  const TiffHandle handle;
  TIFF* tiff = handle.get();
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, size.width);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, size.height);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * bytesPerSample(type)));
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_LZW);
  TIFFSetField(tiff, TIFFTAG_PREDICTOR, predictor);
  std::string rows(size.pixels() * bytesPerSample(type), '\0');
  if (TIFFWriteCheck(tiff, 0, "") == 0 ||
      TIFFReadFromUserBuffer(tiff, 0, packed.data(), std::ssize(packed), rows.data(), std::ssize(rows)) == 0)
    failToRead(source, "its compressed data are damaged");
  return rows;
}

void TiffFile::readEncoded(const TiffPage& page, int sample, const Frame& frame, int firstRow, int endRow) const {
  // "h" skips the first directory, whose description may be long.
  TiffHandle handle(path(), "rmch");
  TIFF* tiff = handle.get();
  const auto failToDecode = [&] {
    file_.fail(fmt::format("its pixels are damaged or cut short ({})", handle.takeError()));
  };
  if (tiff == nullptr || TIFFSetSubDirectory(tiff, page.directory) == 0) failToDecode();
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
  const u64 pieceBytes = rowBytes * (tiled ? piece.height : lesser(piece.height, page.size.height));
  if (pieceBytes > maxUnpackedBytes)
    file_.fail(fmt::format("one of its strips is over {}", formatBytes(maxUnpackedBytes)));
  if (8 * rowBytes < static_cast<i64>(piece.width) * interleaved * page.bits) failToDecode();
  const int firstTop = divideUp(firstRow, piece.height) * piece.height;
  if (firstTop >= endRow) return;
  const bool inDifferences = leaveDifferences(tiff, page);
  const auto storage = allocateHostBytes(pieceBytes);
  const std::span buffer(static_cast<u8*>(storage.get()), pieceBytes);
  for (int top = firstTop; top < endRow; top += piece.height)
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
          loadGrid(row + first * sampleBytes, SampleGrid::dense(page.type, {count, 1}, interleaved), frame, left,
                   top + y);
        if (u16* own = frame.data<u16>() + (std::ptrdiff_t{top} + y) * frame.width() + left; inDifferences)
          std::partial_sum(own, own + count, own);
      }
    }
}

}  // namespace cellreel
