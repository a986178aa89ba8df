#include "core/formats/roi/roi_movie.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/base/text.hpp"
#include "core/formats/roi/roi.hpp"

namespace cellreel {
namespace {

class RoiMovie final : public FileMovie {
 public:
  RoiMovie(const Path& path, const MovieInfo& over) : FileMovie(path) {
    info_.size = over.size;
    info_.frames = over.frames;
    info_.sampleType = SampleType::UInt32;
    readRois(file_, [&](const std::string& entry, Roi roi) { add(entry, std::move(roi), over); });
    if (byFrame_.empty()) file_.fail("it holds no ImageJ ROI with an area");
    const int first = greater(0, byFrame_.begin()->first);
    if (const int overlapping = draw(first, Frame::onHost(over.size, PixelType::F32)); overlapping > 0)
      info_.notices.push_back(fmt::format("In frame {}, {} of the ROIs overlap earlier ones, which lose those pixels.",
                                          first, overlapping));
    if (withoutArea_ > 0)
      info_.notices.push_back(fmt::format("{} of the ROIs are lines, points or text, and are left out.", withoutArea_));
    if (byFrame_.contains(everyFrame) && over.frames > 1)
      info_.notices.push_back(
          fmt::format("{} of the ROIs name no frame, and hold for all.", byFrame_.at(everyFrame).size()));
  }

  void read(Plane plane, const Frame& frame) const override { draw(plane.time, frame); }

 private:
  static constexpr int everyFrame = -1;

  struct LabelledRoi {
    Roi roi;
    int label = 0;
  };

  /// From 1, or 0 for none. ImageJ names a ROI "SLICE-Y-X" if it was drawn on a stack.
  static int frameOf(const Roi& roi, const std::vector<std::string>& nameParts, const MovieInfo& over) {
    if (roi.frame > 0 && (roi.frame > 1 || roi.slice <= 1 || over.slices > 1)) return roi.frame;
    // ImageJ calls the frames of a plain stack slices.
    if (roi.slice > 0 && over.slices == 1) return roi.slice;
    if (roi.position > 0) return roi.position;
    const bool namedBySlice = nameParts.size() >= 3 && parseInteger(nameParts[1]) && parseInteger(nameParts[2]) &&
                              nameParts[2].size() == nameParts[1].size();
    return namedBySlice ? greater(0, parseInteger(nameParts[0]).value_or(0)) : 0;
  }

  /// Returns how many ROIs cover a part of an earlier one.
  int draw(int time, const Frame& frame) const {
    std::ranges::fill(frame.values<float>(), 0);
    int overlapping = 0;
    for (const int key : {everyFrame, time})
      if (byFrame_.contains(key))
        for (const auto& [roi, label] : byFrame_.at(key))
          overlapping += fillRoi(roi, static_cast<float>(label), frame.view<float>()) ? 1 : 0;
    return overlapping;
  }

  void add(const std::string& name, Roi roi, const MovieInfo& over) {
    if (roi.rings.empty()) {
      ++withoutArea_;
      return;
    }
    const std::vector<std::string> parts = split(name, "-");
    const int frame = frameOf(roi, parts, over);
    if (frame > over.frames)
      file_.fail(fmt::format("its ROI '{}' lies on frame {}, and the movie has {}", name, frame, over.frames));
    // Cellreel's own are named "FRAME-LABEL-cell". Others are numbered as in ImageJ's ROI Manager.
    const auto own = parts.size() == 3 && parts.back().starts_with("cell") ? parseInteger(parts[1]) : std::nullopt;
    byFrame_[frame - 1].push_back({std::move(roi), own.value_or(++count_)});
  }

  std::map<int, std::vector<LabelledRoi>> byFrame_;
  int count_ = 0;
  int withoutArea_ = 0;
};

}  // namespace

std::shared_ptr<const Movie> openRoiMovie(const Path& path, const MovieInfo& over) {
  return std::make_shared<RoiMovie>(path, over);
}

}  // namespace cellreel
