#include "core/formats/label_movie.hpp"

#include <fmt/format.h>

#include "core/formats/open_movie.hpp"
#include "core/formats/roi/roi_movie.hpp"

namespace cellreel {
namespace {

class LabelMovie final : public Movie {
 public:
  LabelMovie(const Path& path, std::shared_ptr<const Movie> stored, Source over, SingleFrame single,
             std::vector<std::string> notices)
      : stored_(std::move(stored)), over_(std::move(over)) {
    const MovieInfo& labels = stored_->info();
    const auto refuse = [&](const std::string& cause) {
      throw InputError(fmt::format("The labels {} do not fit the movie: {}.", inQuotes(path), cause));
    };
    if (labels.size != over_.size())
      refuse(fmt::format("they are {} × {} pixels, and it is {} × {}", labels.size.width, labels.size.height,
                         over_.size().width, over_.size().height));
    if (labels.channels > 1) refuse(fmt::format("they have {} channels, and labels have one", labels.channels));
    if ((labels.frames != 1 || single == SingleFrame::IsRefused) && labels.frames != over_.frameCount())
      refuse(fmt::format("they have {} frames, and it has {}", labels.frames, over_.frameCount()));
    if (labels.slices > 1 && (labels.slices != over_.info().slices || over_.z() < 0))
      refuse(fmt::format("they have {} slices, so one of as many must be chosen", labels.slices));

    info_.size = labels.size;
    info_.frames = over_.frameCount();
    info_.sampleType = labels.sampleType;
    info_.files = labels.allFiles();
    info_.notices = std::move(notices);
    if (labels.frames < info_.frames) info_.notices.emplace_back("The labels have one frame, which holds for all.");
  }

  bool has(Plane plane) const override { return over_.has(plane.time) && stored_->has(storedAs(plane)); }
  void read(Plane plane, const Frame& frame) const override { stored_->read(storedAs(plane), frame); }

 private:
  Plane storedAs(Plane plane) const {
    return {stored_->info().frames > 1 ? plane.time : 0, 0, stored_->info().slices > 1 ? over_.z() : 0};
  }

  std::shared_ptr<const Movie> stored_;
  Source over_;
};

}  // namespace

std::shared_ptr<const Movie> openLabelMovie(const Path& path, const Source& over, SingleFrame single) {
  if (isRoiSet(path)) {
    const auto rois = openRoiMovie(path, over.info());
    return std::make_shared<LabelMovie>(path, rois, over, single, rois->info().notices);
  }
  MovieOptions options;
  auto stored = openMovie(path.string(), options);
  // A plain stack opens as time, and a movie of one time point has none.
  if (over.frameCount() == 1 && over.info().slices > 1) options.slicesAs = SlicesAs::Depth;
  // Python's tifffile stores a plain stack of three or four frames as the colours of one.
  if (stored->info().frames == 1 && over.frameCount() > 1 && stored->info().channels == over.frameCount())
    options.stackChannels = 1;
  if (stored->info().positions > 1) options.position = over.info().position;
  if (options != MovieOptions()) stored = openMovie(path.string(), options);
  return std::make_shared<LabelMovie>(path, stored, over, single, std::vector<std::string>());
}

std::shared_ptr<const Movie> labelMovieOf(std::shared_ptr<const Movie> labels, const Path& name, const Source& over) {
  return std::make_shared<LabelMovie>(name, std::move(labels), over, SingleFrame::HoldsForAll,
                                      std::vector<std::string>());
}

LabelLook lookOf(const Source& source) {
  return lookOf(source.frameCount(), [&](int frame) { return source.read(frame); });
}

std::vector<std::string> noticesOf(LabelLook look) {
  if (look == LabelLook::Labels) return {};
  if (look == LabelLook::Mask) return {"The file is a mask, so each of its separate objects is taken as a cell."};
  return {"The file looks like a grey image, not like labels, which are flat patches on a background of 0."};
}

LabelLook lookOf(int frameCount, const std::function<Frame(int)>& read) {
  constexpr std::size_t fewestInASheet = 8;
  bool hasBackground = false;
  double marked = 0;
  double flat = 0;
  std::set<float> values;
  for (const int time : std::set{0, frameCount / 2, frameCount - 1}) {
    const Frame frame = read(time);
    const FloatView pixels = frame.floats();
    for (int y = 0; y < frame.height(); ++y)
      for (int x = 0; x < frame.width(); ++x) {
        const float value = pixels(x, y);
        hasBackground = hasBackground || value == 0;
        if (value == 0) continue;
        if (value < 0 || value != std::round(value)) return LabelLook::Grey;
        ++marked;
        const float right = pixels.nearest(x + 1, y);
        const float below = pixels.nearest(x, y + 1);
        if ((right == value || right == 0) && (below == value || below == 0)) ++flat;
        if (values.size() < fewestInASheet) values.insert(value);
      }
  }
  constexpr double leastFlatShare = 0.6;
  if (flat < leastFlatShare * marked || (!hasBackground && values.size() < fewestInASheet)) return LabelLook::Grey;
  const bool mask = values == std::set{1.F} || values == std::set{255.F} || values == std::set{65535.F};
  return mask ? LabelLook::Mask : LabelLook::Labels;
}

}  // namespace cellreel
