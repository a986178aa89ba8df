#include <fmt/format.h>
#include <zip.h>

#include <deque>
#include <fstream>

#include "core/formats/roi/outlines.hpp"
#include "core/formats/sinks.hpp"

namespace cellreel {
namespace {

template <class T>
void putBigEndian(std::string& bytes, std::size_t offset, T value) {
  bytes.resize(greater(bytes.size(), offset + sizeof(T)));
  std::ranges::reverse_copy(std::bit_cast<std::array<char, sizeof(T)>>(value), &bytes[offset]);
}

/// ImageJ's format: a traced polygon, or a composite shape for a cell with holes or pieces.
std::string encodeRoi(const std::vector<Outline>& outlines, int frame) {
  constexpr u16 version = 228;
  constexpr std::size_t headerBytes = 64;
  std::string roi = "Iout";
  roi.resize(headerBytes);
  putBigEndian(roi, 4, version);
  Corner low = outlines.front().front();
  Corner high = low;
  for (const Outline& outline : outlines)
    for (const auto [x, y] : outline)
      std::tie(low, high) =
          std::pair(Corner{lesser(low.x, x), lesser(low.y, y)}, Corner{greater(high.x, x), greater(high.y, y)});
  for (std::size_t offset = 8; const int edge : {low.y, low.x, high.y, high.x})
    putBigEndian(roi, std::exchange(offset, offset + 2), static_cast<u16>(edge));

  if (outlines.size() == 1 && outlines.front().size() <= INT16_MAX) {
    constexpr char traced = 8;
    roi[6] = traced;
    putBigEndian(roi, 16, static_cast<u16>(outlines.front().size()));
    for (const auto axis : {&Corner::x, &Corner::y})
      for (const Corner& corner : outlines.front())
        putBigEndian(roi, roi.size(), static_cast<u16>(corner.*axis - low.*axis));
  } else {
    enum Segment { MoveTo = 0, LineTo = 1, Close = 4 };
    constexpr char rectangle = 1;
    roi[6] = rectangle;
    const auto add = [&](int number) { putBigEndian(roi, roi.size(), static_cast<float>(number)); };
    for (const Outline& outline : outlines) {
      for (const Corner& corner : outline)
        for (const int number : {static_cast<int>(&corner == outline.data() ? MoveTo : LineTo), corner.x, corner.y})
          add(number);
      add(Close);
    }
    putBigEndian(roi, 36, static_cast<u32>((roi.size() - headerBytes) / sizeof(float)));
  }

  const std::size_t second = roi.size();
  // This is the place in a plain stack. The second header has that in a hyperstack.
  putBigEndian(roi, 56, static_cast<u32>(frame + 1));
  putBigEndian(roi, 60, static_cast<u32>(second));
  roi.resize(second + headerBytes);
  putBigEndian(roi, second + 12, static_cast<u32>(frame + 1));
  return roi;
}

/// ImageJ finds the slice of a plain stack from a name of three parts with 4, 5 or 6 characters each.
std::string nameOfRoi(int frame, u32 label) {
  const auto width = greater<std::size_t>(4, std::to_string(greater<u32>(frame + 1, label)).size());
  return fmt::format("{1:0{0}}-{2:0{0}}-{3:_<{0}}.roi", width, frame + 1, label, "cell");
}

/// The library writes an archive only when it is closed, so the entries wait in a file.
class RoiSink final : public FrameSink {
 public:
  RoiSink(const Path& path, const SinkSpec& spec, bool overwrite)
      : path_(path),
        archive_(path, overwrite),
        spool_(path, true),
        stream_(spool_.temporary(), std::ios::binary),
        spec_(spec) {
    if (spec.kind != Kind::Labels)
      failToWrite(path, "outlines need a mask or labels, and the recipe gives grey frames");
  }

  void write(const void* samples) override {
    const int frame = spec_.firstFrame + written_++;

    for (const auto& [label, outlines] : outlinesOf({static_cast<const u32*>(samples), spec_.size}))
      add(nameOfRoi(frame, label), encodeRoi(outlines, frame));
  }

  void commit() override {
    stream_.close();
    check();
    if (entries_.empty())
      // The library writes nothing for an archive without entries, which is only its closing record.
      archive_.write(std::string("PK\5\6") + std::string(18, '\0'));
    else
      writeArchive();
    archive_.commit();
  }

 private:
  void writeArchive() {
    // The library will not open an empty file; its own temporary one is hidden too, being named after this.
    std::filesystem::remove(archive_.temporary());
    std::unique_ptr<zip_t, decltype(&zip_discard)> zip(
        zip_open(archive_.temporary().string().c_str(), ZIP_CREATE, nullptr), zip_discard);
    if (!zip) failToWrite(path_, "the archive cannot be started");
    for (u64 offset = 0; const auto& [name, bytes] : entries_) {
      zip_source_t* source =
          zip_source_file(zip.get(), spool_.temporary().string().c_str(), std::exchange(offset, offset + bytes), bytes);
      const zip_int64_t index = source == nullptr ? -1 : zip_file_add(zip.get(), name.c_str(), source, 0);
      if (index < 0 || zip_set_file_compression(zip.get(), index, ZIP_CM_STORE, 0) != 0)
        failToWrite(path_, zip_strerror(zip.get()));
    }
    // Readers take every entry for a ROI, so the provenance is the archive's comment.
    const std::string comment = shortProvenance(spec_.provenance, UINT16_MAX);
    zip_set_archive_comment(zip.get(), comment.data(), static_cast<u16>(comment.size()));
    if (zip_close(zip.get()) != 0) failToWrite(path_, zip_strerror(zip.get()));
    std::ignore = zip.release();
  }
  void add(const std::string& name, const std::string& bytes) {
    stream_ << bytes;
    check();
    entries_.emplace_back(name, std::ssize(bytes));
  }
  void check() const { requireWritten(stream_, path_); }

  Path path_;
  PendingFile archive_;
  PendingFile spool_;
  std::ofstream stream_;
  SinkSpec spec_;
  std::deque<std::pair<std::string, i64>> entries_;
  int written_ = 0;
};

}  // namespace

std::unique_ptr<FrameSink> openRoiSink(const Path& path, const SinkSpec& spec, bool overwrite) {
  return std::make_unique<RoiSink>(path, spec, overwrite);
}

}  // namespace cellreel
