#include <fmt/format.h>
#include <tiff.h>

#include "core/formats/tiff/tiff_layout.hpp"
#include "core/formats/units.hpp"

namespace cellreel {
namespace {

/// LSM files misstate their sample sizes, strip sizes and offsets in ways that libtiff refuses, so they are read here.
class LsmMovie final : public FileMovie {
 public:
  LsmMovie(const Path& path, std::optional<int> position) : FileMovie(path) {
    const TiffDirectory first(file_);
    const u64 start = first.entry(lsmTag).field;
    const Block settings(file_, start, lesser<u64>(Block(file_, start, 8).at<u32>(4), 512));
    const auto scanType = settings.at<u16>(88);
    if (scanType != 0 && scanType != 3 && scanType != 6)
      file_.fail("LSM line and point scans are not supported. Save it from Fiji as TIFF");

    info_.setSize(path, static_cast<i64>(first.number(TIFFTAG_IMAGEWIDTH)),
                  static_cast<i64>(first.number(TIFFTAG_IMAGELENGTH)));
    const auto count = [&](u64 offset) {
      return offset + 4 <= settings.size() ? greater<i64>(1, settings.at<std::int32_t>(offset)) : 1;
    };
    info_.setAxes(path, count(24), count(20), count(16));
    info_.setPosition(position, count(264) * count(268));
    info_.calibration = {toMicrometres(settings.at<double>(40), "m"), toSeconds(settings.at<double>(112), "s")};
    info_.calibration.setPixelHeight(toMicrometres(settings.at<double>(48), "m"));
    info_.calibration.zStepUm = toMicrometres(settings.at<double>(56), "m");
    readSampleFormat(first);
    listStrips(first);
    readChannelNames(settings.at<u32>(108));
    readTimes(settings.at<u32>(132));
    keepWholeFrames(path);
  }

  bool has(Plane plane) const override { return info_.numberOf(plane) < std::ssize(strips_); }

  void read(Plane plane, const Frame& frame) const override {
    const u64 offset = strips_.at(info_.numberOf(plane));
    const SampleGrid grid = SampleGrid::dense(info_.sampleType, info_.size);
    if (!packed_) {
      readGrid(file_, offset, grid, frame);
      return;
    }
    // The stated size is the unpacked one. LZW adds at most a half.
    const u64 bytes = lesser(2 * grid.spanBytes() + 16, file_.size() - offset);
    const std::string rows =
        unpackLzw(file_.path(), file_.bytes(offset, bytes, maxUnpackedBytes), info_.size, info_.sampleType, predictor_);
    loadGrid(rows.data(), grid, frame);
  }

 private:
  void readSampleFormat(const TiffDirectory& first) {
    std::vector<u64> bits = first.numbers(TIFFTAG_BITSPERSAMPLE);
    // Two channels' sizes would fit in the entry, and yet it may hold their offset.
    if (bits.size() == 2 && (bits[0] > 32 || bits[1] == 0)) {
      const Block stored(file_, first.entry(TIFFTAG_BITSPERSAMPLE).field, 4);
      bits = {stored.at<u16>(0), stored.at<u16>(2)};
    }
    bits.resize(lesser<std::size_t>(bits.size(), info_.channels));
    const auto type =
        bits.empty() ? std::nullopt : sampleTypeNamed(bits[0] == 32 ? "float32" : fmt::format("uint{}", bits[0]));
    const u64 compression = first.number(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (!type || std::ranges::count(bits, bits[0]) != std::ssize(bits) ||
        (compression != COMPRESSION_NONE && compression != COMPRESSION_LZW))
      file_.fail("LSM files with mixed or unusual samples are not supported. Save it from Fiji as TIFF");
    info_.sampleType = *type;
    packed_ = compression == COMPRESSION_LZW;
    predictor_ = first.number(TIFFTAG_PREDICTOR) == PREDICTOR_HORIZONTAL ? PREDICTOR_HORIZONTAL : PREDICTOR_NONE;
  }

  void listStrips(TiffDirectory directory) {
    const u64 planeBytes = packed_ ? 1 : SampleGrid::dense(info_.sampleType, info_.size).spanBytes();
    i64 toSkip = info_.position * info_.planeCount();
    u64 previous = 0;
    for (u64 visited = 0; std::ssize(strips_) < info_.planeCount();) {
      if (directory.number(TIFFTAG_SUBFILETYPE) == 0) {
        std::vector<u64> offsets = directory.numbers(TIFFTAG_STRIPOFFSETS);
        if (std::ssize(offsets) != info_.channels)
          file_.fail("LSM files without one strip for each channel are not supported. Save it from Fiji as TIFF");
        for (u64 offset : offsets) {
          // Offsets wrap at 4 GB.
          constexpr u64 wrap = u64{1} << 32U;
          if (file_.size() > wrap) offset += previous / wrap * wrap + (offset < previous % wrap ? wrap : 0);
          previous = offset;
          if (!file_.holds(offset, planeBytes)) return;
          if (toSkip-- <= 0) strips_.push_back(offset);
        }
      }
      if (directory.next() <= std::exchange(visited, directory.next())) return;
      try {
        directory = TiffDirectory(file_, visited);
      } catch (const InputError&) {
        return;  // the file ends here
      }
    }
  }

  void readChannelNames(u64 offset) {
    if (offset == 0 || !file_.holds(offset, 24)) return;
    const u64 size = fieldAt<u32>(file_, offset);
    if (size < 24 || !file_.holds(offset, size)) return;
    const Block block(file_, offset, size);
    for (u64 at = block.at<u32>(16); at + 4 < size && std::ssize(info_.channelNames) < info_.channels;) {
      const u64 length = lesser<u64>(block.at<u32>(at), size - at - 4);
      info_.channelNames.push_back(block.name(at + 4, length));
      at += 4 + length;
    }
  }

  void readTimes(u64 offset) {
    if (offset == 0 || !file_.holds(offset, 8 + 8ULL * info_.frames)) return;
    const Block stamps(file_, offset, 8 + 8ULL * info_.frames);
    if (stamps.at<std::int32_t>(4) != info_.frames) return;
    for (int frame = 0; frame < info_.frames; ++frame) info_.timesS.push_back(stamps.at<double>(8 + 8ULL * frame));
  }

  bool packed_ = false;
  int predictor_ = PREDICTOR_NONE;
  std::vector<u64> strips_;
};

}  // namespace

MoviePointer openLsmMovie(const Path& path, std::optional<int> position) {
  return std::make_shared<LsmMovie>(path, position);
}

}  // namespace cellreel
