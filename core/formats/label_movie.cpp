#include "core/formats/label_movie.hpp"

#include <fmt/format.h>

#include "core/formats/ctc_tracks.hpp"
#include "core/formats/open_movie.hpp"
#include "core/formats/roi/roi_movie.hpp"
#include "core/formats/tracks/track_graph.hpp"

namespace cellreel {
namespace {

class LabelMovie final : public Movie {
 public:
  LabelMovie(const Path& path, std::shared_ptr<const Movie> stored, Source over, SingleFrame single,
             std::vector<std::string> notices = {})
      : stored_(std::move(stored)), over_(std::move(over)) {
    const MovieInfo& labels = stored_->info();
    const auto refuse = [&](const std::string& cause) {
      throw InputError(fmt::format("The labels {} do not fit the movie: {}.", inQuotes(path), cause));
    };
    if (labels.size != over_.size().slice())
      refuse(fmt::format("they are {} × {} pixels, and it is {} × {}", labels.size.width, labels.size.height,
                         over_.size().width, over_.size().height));
    if (labels.channels > 1) refuse(fmt::format("they have {} channels, and labels have one", labels.channels));
    if ((labels.frames != 1 || single == SingleFrame::IsRefused) && labels.frames != over_.frameCount())
      refuse(fmt::format("they have {} frames, and it has {}", labels.frames, over_.frameCount()));
    if (over_.isVolume() && labels.slices != over_.info().slices)
      refuse(fmt::format("they have {} slices, and its volumes have {}", labels.slices, over_.info().slices));
    if (!over_.isVolume() && labels.slices > 1 && (labels.slices != over_.info().slices || over_.z() < 0))
      refuse(fmt::format("they have {} slices, so one of as many must be chosen, or the volume", labels.slices));

    info_.size = labels.size;
    info_.frames = over_.frameCount();
    info_.slices = over_.size().depth;
    info_.usualSlice = Selection::volume;
    info_.calibration = over_.info().calibration;
    info_.sampleType = labels.sampleType;
    info_.numberedByColour = labels.numberedByColour;
    info_.files = labels.allFiles();
    info_.notices = std::move(notices);
    if (labels.frames < info_.frames) info_.notices.emplace_back("The labels have one frame, which holds for all.");
  }

  bool has(Plane plane) const override { return over_.has(plane.time) && stored_->has(storedAs(plane)); }
  void requireUnchanged(Plane plane) const override { stored_->requireUnchanged(storedAs(plane)); }
  void read(Plane plane, const Frame& frame) const override { stored_->read(storedAs(plane), frame); }

 private:
  Plane storedAs(Plane plane) const {
    const int slice = over_.isVolume() ? plane.slice : over_.z();
    return {stored_->info().frames > 1 ? plane.time : 0, 0, stored_->info().slices > 1 ? slice : 0};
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
  if (isTrackFile(path)) return std::make_shared<LabelMovie>(path, openTrackMovie(path, over.info()), over, single);
  const MovieOptions first{.asLabels = true};
  MovieOptions options = first;
  const std::string location = trackedFolderOf(path).string();
  auto stored = openMovie(location, options);
  // One of a mask for each frame stands for them all.
  if (over.frameCount() > 1 && stored->info().sequenceLength >= over.frameCount() && over.info().files.size() > 1) {
    options.sequence = true;
    stored = openMovie(location, options);
  }
  // A plain stack opens as time, and a movie of one time point has none.
  if (over.frameCount() == 1 && over.info().slices > 1) options.slicesAs = SlicesAs::Depth;
  if (over.frameCount() > 1 && stored->info().frames == 1 && stored->info().slices > 1 && !over.isVolume())
    options.slicesAs = stored->info().slices == over.frameCount() ? SlicesAs::Time : SlicesAs::Unstated;
  if (over.isVolume() && over.frameCount() > 1 && stored->info().slices == 1 &&
      stored->info().frames == over.frameCount() * over.info().slices)
    options.stackSlices = over.info().slices;
  // Python's tifffile stores a plain stack of three or four frames as the colours of one.
  if (stored->info().frames == 1 && over.frameCount() > 1 && stored->info().channels == over.frameCount())
    options.stackChannels = 1;
  if (stored->info().positions > 1) options.position = over.info().position;
  if (options != first) stored = openMovie(location, options);
  return std::make_shared<LabelMovie>(path, stored, over, single);
}

std::shared_ptr<const Movie> labelMovieOf(std::shared_ptr<const Movie> labels, const Path& name, const Source& over) {
  return std::make_shared<LabelMovie>(name, std::move(labels), over, SingleFrame::HoldsForAll);
}

int positionsOfLabels(const Path& path) {
  return isRoiSet(path) || isTrackFile(path) ? 1 : openMovie(path.string(), {.asLabels = true})->info().positions;
}

}  // namespace cellreel
