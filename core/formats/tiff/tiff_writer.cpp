#include "core/formats/tiff/tiff_writer.hpp"

#include <tiff.h>

#include <bit>
#include <cmath>

#include "core/base/error.hpp"
#include "core/formats/binary_file.hpp"

namespace cellreel {
namespace {

static_assert(std::endian::native == std::endian::little);

std::string bytesOf(u64 value, std::size_t count) {
  std::string bytes(count, '\0');
  std::memcpy(bytes.data(), &value, count);
  return bytes;
}

std::string rationalOf(double value) {
  const double denominator = std::floor(clamped(2e9 / value, 1.0, 1e9));
  return bytesOf(static_cast<u64>(std::round(lesser(value * denominator, 4e9))), 4) +
         bytesOf(static_cast<u64>(denominator), 4);
}

struct Entry {
  u16 tag;
  u16 type;
  u64 count;
  std::string value;
};

}  // namespace

TiffWriter::TiffWriter(const Path& path, Path shownPath, TiffStack stack)
    : path_(path),
      shownPath_(std::move(shownPath)),
      stack_(std::move(stack)),
      pageBytes_(stack_.size.pixels() * bytesPerSample(stack_.type)),
      // After a truncation, even of an empty file, ext4 would make `close` wait for the disk.
      stream_(path, std::ios::binary | std::ios::app) {
  constexpr u64 roomForADirectory = 512;
  const bool beyondClassic =
      (pageBytes_ + roomForADirectory) * stack_.pages + stack_.description.size() >= (u64{1} << 32U);
  big_ = beyondClassic && !stack_.imageJ;
  directories_ = beyondClassic && stack_.imageJ ? 1 : stack_.pages;
  const std::string header =
      big_ ? "II" + bytesOf(43, 2) + bytesOf(8, 4) + bytesOf(16, 8) : "II" + bytesOf(42, 2) + bytesOf(8, 4);
  dataOffset_ = header.size() + directory(0, header.size()).size();
  const std::string head = header + directory(0, header.size());
  put(head.data(), head.size());
}

std::string TiffWriter::directory(int page, u64 offset) const {
  const std::size_t word = big_ ? 8 : 4;
  const auto number = [](u16 tag, u16 type, u64 value) {
    return Entry{tag, type, 1, bytesOf(value, type == TIFF_LONG8 ? 8 : 4)};
  };
  const u16 offsetType = big_ ? TIFF_LONG8 : TIFF_LONG;
  std::vector<Entry> entries{number(TIFFTAG_IMAGEWIDTH, TIFF_LONG, stack_.size.width),
                             number(TIFFTAG_IMAGELENGTH, TIFF_LONG, stack_.size.height),
                             number(TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, 8 * bytesPerSample(stack_.type)),
                             number(TIFFTAG_COMPRESSION, TIFF_SHORT, COMPRESSION_NONE),
                             number(TIFFTAG_PHOTOMETRIC, TIFF_SHORT, PHOTOMETRIC_MINISBLACK)};
  if (page == 0)
    entries.push_back({TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, stack_.description.size() + 1, stack_.description + '\0'});
  entries.insert(entries.end(), {number(TIFFTAG_STRIPOFFSETS, offsetType, dataOffset_ + page * pageBytes_),
                                 number(TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, 1),
                                 number(TIFFTAG_ROWSPERSTRIP, TIFF_LONG, stack_.size.height),
                                 number(TIFFTAG_STRIPBYTECOUNTS, offsetType, pageBytes_),
                                 {TIFFTAG_XRESOLUTION, TIFF_RATIONAL, 1, rationalOf(stack_.pixelsPerUnit.value_or(1))},
                                 {TIFFTAG_YRESOLUTION, TIFF_RATIONAL, 1,
                                  rationalOf(stack_.pixelsPerUnit.value_or(1) / stack_.pixelAspect)},
                                 number(TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT, RESUNIT_NONE),
                                 number(TIFFTAG_SAMPLEFORMAT, TIFF_SHORT,
                                        stack_.type == SampleType::Float32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT)});
  std::string table = bytesOf(entries.size(), big_ ? 8 : 2);
  const u64 overflowOffset = offset + table.size() + entries.size() * (4 + 2 * word) + word;
  std::string overflow;
  for (const Entry& entry : entries) {
    table += bytesOf(entry.tag, 2) + bytesOf(entry.type, 2) + bytesOf(entry.count, word);
    if (entry.value.size() <= word) {
      table += entry.value + std::string(word - entry.value.size(), '\0');
    } else {
      table += bytesOf(overflowOffset + overflow.size(), word);
      overflow += entry.value + std::string(entry.value.size() % 2, '\0');
    }
  }
  const u64 dataEnd = dataOffset_ + stack_.pages * pageBytes_;
  const u64 next = page == 0 ? dataEnd + dataEnd % 2 : overflowOffset + overflow.size();
  return table + bytesOf(page + 1 < directories_ ? next : 0, word) + overflow;
}

void TiffWriter::write(const void* samples) {
  put(samples, pageBytes_);
}

void TiffWriter::readBack(int page, void* samples) {
  requireWritten(stream_.flush(), shownPath_);
  BinaryFile(path_).read(dataOffset_ + page * pageBytes_, samples, pageBytes_);
}

void TiffWriter::close() {
  u64 offset = dataOffset_ + stack_.pages * pageBytes_;
  put("", offset % 2);  // directories start on even offsets
  offset += offset % 2;
  for (int page = 1; page < directories_; ++page) {
    const std::string bytes = directory(page, offset);
    put(bytes.data(), bytes.size());
    offset += bytes.size();
  }
  stream_.close();
  requireWritten(stream_, shownPath_);
}

void TiffWriter::put(const void* bytes, u64 count) {
  stream_.write(static_cast<const char*>(bytes), static_cast<std::streamsize>(count));
  requireWritten(stream_, shownPath_);
}

}  // namespace cellreel
