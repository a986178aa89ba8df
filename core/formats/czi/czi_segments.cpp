#include "core/formats/czi/czi_segments.hpp"

#include <fmt/format.h>

#include "core/formats/codecs/jpeg_xr.hpp"
#include "core/formats/image/image_codecs.hpp"
#include "core/formats/tiff/tiff_file.hpp"
#include "core/formats/unpack.hpp"

namespace cellreel {
namespace {

using I32 = std::int32_t;
constexpr u64 segmentHeader = 32;
constexpr u64 entryHeader = 32;
constexpr u64 dimensionBytes = 20;
enum CziCompression { Raw = 0, Jpeg = 1, Lzw = 2, JpegXr = 4, PlainZstd = 5, HeadedZstd = 6 };

[[noreturn]] void refuseCzi(const BinaryFile& file, std::string_view variant) {
  file.fail(fmt::format("CZI files with {} are not supported. Export it as OME-TIFF from ZEN or Fiji", variant));
}

/// Empty unless the whole segment is there.
std::string segmentNameAt(const BinaryFile& file, u64 offset) {
  if (!file.holds(offset, segmentHeader)) return {};
  const Block header(file, offset, segmentHeader);
  const u64 used = header.at<u64>(24);
  return file.holds(offset + segmentHeader, used > 0 ? used : header.at<u64>(16)) ? header.name(0, 16) : std::string();
}

/// Returns the entry's length.
u64 addCziEntry(const BinaryFile& file, const Block& block, u64 at, std::vector<CziSubblock>& subblocks) {
  if (block.text(at, 2) != "DV") file.fail("its directory is damaged");
  if (block.at<I32>(at + 14) != 0) refuseCzi(file, "several parts");
  CziSubblock subblock;
  subblock.offset = block.at<u64>(at + 6);
  subblock.compression = block.at<I32>(at + 18);
  if (subblock.compression < Raw || subblock.compression > HeadedZstd || subblock.compression == 3)
    refuseCzi(file, fmt::format("compression {}", subblock.compression));
  const I32 pixelType = block.at<I32>(at + 2);
  if (pixelType < 0 || (pixelType > 4 && pixelType != 8)) refuseCzi(file, fmt::format("pixel type {}", pixelType));
  subblock.samples = pixelType > 2 ? 3 : 1;
  subblock.type = std::array{SampleType::UInt8, SampleType::UInt16, SampleType::Float32}.at(pixelType % 3);

  bool reduced = false;
  const u64 dimensions = block.at<u32>(at + 28);
  for (u64 index = 0; index < dimensions; ++index) {
    const u64 record = at + entryHeader + index * dimensionBytes;
    const char axis = block.at<char>(record);
    const I32 start = block.at<I32>(record + 4);
    const I32 size = block.at<I32>(record + 8);
    const I32 stored = block.at<I32>(record + 16);
    if (axis == 'X' || axis == 'Y') {
      if (stored > size) refuseCzi(file, "oversampled planes");
      reduced = reduced || (stored != 0 && stored < size);
      (axis == 'X' ? subblock.left : subblock.top) = start;
      (axis == 'X' ? subblock.size.width : subblock.size.height) = size;
    } else if (size > 1 && axis != 'M') {  // a pyramid's block counts the tiles that it covers
      refuseCzi(file, "line scans, or several planes in a block");
    }
    if (axis == 'H' && start != 0) refuseCzi(file, "unprocessed Airyscan or structured-light phases");
    if (axis == 'T') subblock.time = start;
    if (axis == 'C') subblock.channel = start;
    if (axis == 'Z') subblock.slice = start;
    if (axis == 'M') subblock.tile = start;
    if (const auto place = std::string_view("SBVIR").find(axis); place != std::string_view::npos)
      subblock.place.at(place) = start;
  }
  if (!reduced) {
    MovieInfo().setSize(file.path(), subblock.size.width, subblock.size.height);
    subblocks.push_back(subblock);
  }
  return entryHeader + dimensions * dimensionBytes;
}

std::string cziXmlAt(const BinaryFile& file, u64 segment) {
  return file.bytes(segment + segmentHeader + 256, fieldAt<u32>(file, segment + segmentHeader));
}

void readCziStamps(const BinaryFile& file, u64 attachment, std::vector<double>& stamps) {
  const Block header(file, attachment + segmentHeader, 256);
  if (header.name(64, 80) != "TimeStamps") return;
  const Block data(file, attachment + segmentHeader + 256, header.at<u32>(0));
  stamps.clear();
  for (u64 index = 0; index < data.at<u32>(4); ++index) stamps.push_back(data.at<double>(8 + 8 * index));
}

void recoverCzi(const BinaryFile& file, CziContents& contents) {
  contents.recovered = true;
  for (u64 offset = 0;;) {
    const std::string name = segmentNameAt(file, offset);
    if (name.empty()) return;
    if (name == "ZISRAWMETADATA") contents.xml = cziXmlAt(file, offset);
    if (name == "ZISRAWATTACH") readCziStamps(file, offset, contents.stampsS);
    if (name == "ZISRAWSUBBLOCK") {
      const u64 entry = offset + segmentHeader + 16;
      const u64 dimensions = fieldAt<u32>(file, entry + 28);
      const std::size_t before = contents.subblocks.size();
      addCziEntry(file, Block(file, entry, entryHeader + dimensions * dimensionBytes), 0, contents.subblocks);
      if (contents.subblocks.size() > before) contents.subblocks.back().offset = offset;
    }
    offset += segmentHeader + lesser(fieldAt<u64>(file, offset + 16), file.size());
  }
}

/// The second kind of zstd may hold all low bytes before all high bytes.
std::string unpackHeadedZstd(const BinaryFile& file, const Block& packed, u64 bytes) {
  const u8 headerBytes = packed.at<u8>(0);
  const std::string split =
      unpack(file.path(), Packing::Zstd, packed.text(headerBytes, packed.size() - headerBytes), bytes);
  std::string joined = split;
  if (headerBytes >= 3 && packed.at<u8>(1) == 1 && (packed.at<u8>(2) & 1U) != 0)
    for (std::size_t index = 0; index < split.size() / 2; ++index) {
      joined[2 * index] = split[index];
      joined[2 * index + 1] = split[split.size() / 2 + index];
    }
  return joined;
}

}  // namespace

CziContents readCziContents(const BinaryFile& file) {
  const Block header(file, segmentHeader, 80);
  CziContents contents;
  const u64 directory = header.at<u64>(52);
  if (header.at<I32>(68) != 0 || segmentNameAt(file, directory) != "ZISRAWDIRECTORY") {
    recoverCzi(file, contents);
    return contents;
  }

  const Block sizes(file, directory + 16, 16);
  const Block entries(file, directory + segmentHeader, sizes.at<u64>(8) > 0 ? sizes.at<u64>(8) : sizes.at<u64>(0));
  for (u64 index = 0, at = 128; index < entries.at<u32>(0); ++index)
    at += addCziEntry(file, entries, at, contents.subblocks);
  // Where the directory comes first, it outlives the blocks that it lists.
  std::ranges::sort(contents.subblocks, {}, &CziSubblock::offset);
  while (!contents.subblocks.empty() && segmentNameAt(file, contents.subblocks.back().offset).empty())
    contents.subblocks.pop_back();

  if (segmentNameAt(file, header.at<u64>(60)) == "ZISRAWMETADATA") contents.xml = cziXmlAt(file, header.at<u64>(60));
  if (const u64 list = header.at<u64>(72); segmentNameAt(file, list) == "ZISRAWATTDIR") {
    constexpr u64 entryBytes = 128;
    const Block attachments(file, list + segmentHeader + 256, entryBytes * fieldAt<u32>(file, list + segmentHeader));
    for (u64 at = 0; at < attachments.size(); at += entryBytes)
      if (const u64 offset = attachments.at<u64>(at + 12);
          attachments.name(at + 48, 80) == "TimeStamps" && !segmentNameAt(file, offset).empty())
        readCziStamps(file, offset, contents.stampsS);
  }
  return contents;
}

void readCziSubblock(const BinaryFile& file, const CziSubblock& subblock, int sample, const Frame& frame, int left,
                     int top) {
  const Block header(file, subblock.offset, segmentHeader + 48);
  if (header.name(0, 16) != "ZISRAWSUBBLOCK") file.fail("its directory is damaged");
  const u64 offset = subblock.offset + segmentHeader +
                     greater<u64>(256, 48 + dimensionBytes * header.at<u32>(segmentHeader + 44)) +
                     header.at<u32>(segmentHeader);
  const u64 storedBytes = header.at<u64>(segmentHeader + 8);
  const SampleGrid grid = SampleGrid::dense(subblock.type, subblock.size, subblock.samples);
  const u64 bytes = grid.rowStride * grid.size.height;
  const u64 first = (subblock.samples - 1 - sample) * bytesPerSample(grid.type);
  if (subblock.compression == Raw) {
    if (storedBytes < bytes) file.fail("one of its planes is too small");
    readGrid(file, offset + first, grid, frame, left, top);
    return;
  }

  const Block packed(file, file.bytes(offset, storedBytes, maxUnpackedBytes));
  if (subblock.compression == Jpeg || subblock.compression == JpegXr) {
    const DecodedImage image = subblock.compression == Jpeg
                                   ? decodeJpeg(packed.bytes())
                                   : decodeJpegXr(packed.bytes(), {grid.size, grid.type, subblock.samples, {}});
    if (image.size != grid.size || image.samples != subblock.samples) file.fail("its compressed data are damaged");
    image.load(sample, frame, left, top);
    return;
  }
  std::string rows;
  if (subblock.compression == Lzw)
    rows = unpackLzw(file.path(), packed.bytes(), {grid.size.width * subblock.samples, grid.size.height}, grid.type, 1);
  else
    rows = subblock.compression == PlainZstd ? unpack(file.path(), Packing::Zstd, packed.bytes(), bytes)
                                             : unpackHeadedZstd(file, packed, bytes);
  if (rows.size() != bytes) file.fail("one of its planes is too small");
  loadGrid(&rows[first], grid, frame, left, top);
}

}  // namespace cellreel
