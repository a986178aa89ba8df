#include <fmt/format.h>

#include "core/formats/roi/outlines.hpp"
#include "core/formats/roi/roi_archive.hpp"
#include "core/formats/sinks.hpp"

namespace cellreel {
namespace {

/// ImageJ's format: a traced polygon, or a composite shape for a cell with holes or pieces.
std::string encodeRoi(const std::vector<Outline>& outlines, int frame) {
  Corner low = outlines.front().front();
  Corner high = low;
  for (const Outline& outline : outlines)
    for (const auto [x, y] : outline) {
      low = {lesser(low.x, x), lesser(low.y, y)};
      high = {greater(high.x, x), greater(high.y, y)};
    }
  const bool traced = outlines.size() == 1 && outlines.front().size() <= INT16_MAX;
  std::string roi = roiHeader(traced ? RoiType::Traced : RoiType::Rectangle, low.x, low.y, high.x, high.y);
  if (traced) {
    putBigEndian(roi, 16, static_cast<u16>(outlines.front().size()));
    for (const auto axis : {&Corner::x, &Corner::y})
      for (const Corner& corner : outlines.front())
        putBigEndian(roi, roi.size(), static_cast<u16>(corner.*axis - low.*axis));
  } else {
    enum Segment { MoveTo = 0, LineTo = 1, Close = 4 };
    const auto add = [&](int number) { putBigEndian(roi, roi.size(), static_cast<float>(number)); };
    for (const Outline& outline : outlines) {
      for (const Corner& corner : outline)
        for (const int number : {static_cast<int>(&corner == outline.data() ? MoveTo : LineTo), corner.x, corner.y})
          add(number);
      add(Close);
    }
    putBigEndian(roi, 36, static_cast<u32>((roi.size() - roiHeaderBytes) / sizeof(float)));
  }

  const std::size_t second = roi.size();
  // This is the place in a plain stack. The second header has that in a hyperstack.
  putBigEndian(roi, 56, static_cast<u32>(frame + 1));
  putBigEndian(roi, 60, static_cast<u32>(second));
  roi.resize(second + roiHeaderBytes);
  putBigEndian(roi, second + 12, static_cast<u32>(frame + 1));
  return roi;
}

/// ImageJ finds the slice of a plain stack from a name of three parts with 4, 5 or 6 characters each.
std::string nameOfRoi(int frame, u32 label) {
  const auto width = greater<std::size_t>(4, std::to_string(greater<u32>(frame + 1, label)).size());
  return fmt::format("{1:0{0}}-{2:0{0}}-{3:_<{0}}.roi", width, frame + 1, label, "cell");
}

class RoiSink final : public FrameSink {
 public:
  RoiSink(const Path& path, const SinkSpec& spec, bool overwrite) : archive_(path, overwrite), spec_(spec) {
    if (spec.kind != Kind::Labels)
      failToWrite(path, "outlines need a mask or labels, and the recipe gives grey frames");
  }

  void write(const void* samples) override {
    const int frame = spec_.firstFrame + written_++;
    for (const auto& [label, outlines] : outlinesOf({static_cast<const u32*>(samples), spec_.size}))
      archive_.add(nameOfRoi(frame, label), encodeRoi(outlines, frame));
  }

  void commit() override { archive_.commit(shortProvenance(spec_.provenance, UINT16_MAX)); }

 private:
  RoiArchive archive_;
  SinkSpec spec_;
  int written_ = 0;
};

}  // namespace

std::unique_ptr<FrameSink> openRoiSink(const Path& path, const SinkSpec& spec, bool overwrite) {
  return std::make_unique<RoiSink>(path, spec, overwrite);
}

}  // namespace cellreel
