#include "core/formats/corrected_movie.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/formats/provenance.hpp"

namespace cellreel {

CorrectedMovie::CorrectedMovie(std::shared_ptr<const Movie> stored, const std::string& location,
                               const MovieOptions& options, int sequenceLength)
    : stored_(std::move(stored)), options_(options) {
  info_ = stored_->info();
  info_.location = location;
  adoptProvenance();
  correctAxes();
  settleTimes();
  nameChannels();
  orderChannels();

  if (options.calibration.pixelSizeUm) {
    info_.calibration.pixelSizeUm = options.calibration.pixelSizeUm;
    if (const double aspect = std::exchange(info_.calibration.pixelAspect, 1); std::abs(aspect - 1) > 0.02)
      info_.notices.push_back(
          fmt::format("The file's pixels are {:.4g} times as high as they are wide, but your pixel size "
                      "makes them square. To keep their shape, give no pixel size.",
                      aspect));
  }
  settleZStep();
  if (const double aspect = info_.calibration.pixelAspect; std::abs(aspect - 1) > 0.02)
    info_.notices.push_back(
        fmt::format("The pixels are {:.4g} times as high as they are wide. All measures allow for that, but filters "
                    "do not.",
                    aspect));
  if (options.calibration.frameIntervalS) {
    const double scale = *options.calibration.frameIntervalS / info_.calibration.frameIntervalS.value_or(1);
    for (double& time : info_.timesS) time *= scale;
    if (!info_.unevenPlayback) info_.timesS.clear();
    info_.calibration.frameIntervalS = options.calibration.frameIntervalS;
  } else if (info_.unevenPlayback) {
    info_.calibration.frameIntervalS.reset();
  }
  if (std::ssize(info_.positionList) != info_.positions) info_.positionList.clear();
  if (info_.positions > 1 && !options.position)
    info_.notices.push_back(
        fmt::format("The movie has {} positions; {} is used.", info_.positions,
                    info_.position == 0 ? "the first" : fmt::format("position {}", info_.position)));
  info_.sequenceLength = sequenceLength > 1 ? sequenceLength : 0;
}

std::shared_ptr<const Movie> CorrectedMovie::asStack() const {
  const auto stack = slicesTakenForTime_ ? stored_ : stored_->asStack();
  if (!stack) return nullptr;
  MovieOptions options = options_;
  options.slicesAs = SlicesAs::Depth;
  return std::make_shared<CorrectedMovie>(stack, info_.location, options, 0);
}

std::shared_ptr<const Movie> CorrectedMovie::otherPosition(int position) const {
  MovieOptions options = options_;
  options.position = position;
  return openMovie(info_.location, options);
}

i64 CorrectedMovie::storedNumberOf(Plane plane) const {
  return channelNumbers_.at(plane.channel) + ownChannels_ * (plane.slice + i64{info_.slices} * plane.time);
}

bool CorrectedMovie::has(Plane plane) const {
  return channelNumbers_.at(plane.channel) >= 0 && stored_->has(storedAs(plane)) &&
         !std::ranges::binary_search(blanks_, storedAs(plane).time) &&
         !std::ranges::binary_search(blankPlanes_, storedNumberOf(plane));
}

void CorrectedMovie::adoptProvenance() {
  const auto facts = factsIn(info_.provenance);
  if (!facts || facts->frames != info_.frames) return;
  info_.calibration = info_.calibration.orElse(facts->calibration);
  if (info_.timesS.empty()) info_.timesS = facts->timesS;
  blanks_ = facts->missingFrames;
  std::ranges::sort(blanks_);
  blankPlanes_ = missingPlanesIn(info_.provenance);
  std::ranges::sort(blankPlanes_);
}

void CorrectedMovie::correctAxes() {
  const bool restacks = options_.stackChannels || options_.stackSlices;
  const Calibration steps = options_.calibration.orElse(info_.calibration);
  const bool isDepth = options_.opensFlat ? info_.slicesAre == Slices::Named
                                          : info_.slicesAre != Slices::Bare || steps.zStepUm || steps.zStepPx;
  const bool mayBeTime = options_.slicesAs == SlicesAs::Unstated && !isDepth;
  if (options_.opensFlat) info_.usualSlice = 0;
  slicesTakenForTime_ = !restacks && info_.frames == 1 && info_.slices > 1 && mayBeTime;
  if (restacks) restack(options_.stackChannels.value_or(info_.channels), options_.stackSlices.value_or(1));
  if (slicesTakenForTime_)
    info_.notices.push_back(
        fmt::format("The file has {} slices and one time point; they are read as time. If they are a z stack, read "
                    "the slices as depth.",
                    info_.slices));
  const bool slicesAreTime =
      options_.slicesAs == SlicesAs::Time || (mayBeTime && info_.frames == 1 && !options_.stackSlices);
  if (slicesAreTime)
    info_.frames *= std::exchange(info_.slices, 1);
  else if (options_.slicesAs == SlicesAs::Depth && info_.slices == 1)
    std::swap(info_.frames, info_.slices);
}

void CorrectedMovie::settleZStep() {
  Calibration& own = info_.calibration;
  if (const auto given = options_.calibration.zStepUm) {
    own.forgetZStep();
    (own.pixelSizeUm ? own.zStepUm : own.zStepPx) = given;
    if (!own.pixelSizeUm && info_.slices > 1)
      info_.notices.push_back(
          fmt::format("The pixels have no size, so the z step is taken as {:.4g} times their width. If it is in µm, "
                      "give the pixel size too.",
                      *given));
  }
  if (own.zStepPx && own.pixelSizeUm) own.zStepUm = own.zStepUm.value_or(*own.zStepPx * *own.pixelSizeUm);
  if (own.pixelSizeUm) own.zStepPx.reset();
  if (info_.slices == 1 && !slicesTakenForTime_) own.forgetZStep();
}

void CorrectedMovie::restack(int channels, int slices) {
  const i64 planes = info_.planeCount();
  const i64 perFrame = static_cast<i64>(channels) * slices;
  if (channels < 1 || slices < 1 || planes % perFrame != 0)
    throw InputError(
        fmt::format("The movie's {} planes do not divide into {} channels × {} slices.", planes, channels, slices));
  if (channels != info_.channels) {
    info_.colour = false;
    info_.channelNames.clear();
  }
  info_.channels = channels;
  info_.slices = slices;
  info_.frames = static_cast<int>(planes / perFrame);
}

void CorrectedMovie::settleTimes() {
  std::vector<double> times = std::exchange(info_.timesS, {});
  if (std::ssize(times) != info_.frames) return;
  std::vector<int> known;
  for (int frame = 0; frame < info_.frames; ++frame)
    if (std::isfinite(times[frame])) known.push_back(frame);
  std::vector<double> steps;
  for (std::size_t next = 1; next < known.size(); ++next)
    steps.push_back((times[known[next]] - times[known[next - 1]]) / (known[next] - known[next - 1]));
  // Some programs write stamps that never advance.
  if (steps.empty() || !std::ranges::all_of(steps, [](double step) { return step > 0 && std::isfinite(step); })) return;

  // A camera that could not keep up still records the interval that was asked for.
  constexpr double tolerance = 0.1;
  const double usual = median(steps);
  if (std::abs(info_.calibration.frameIntervalS.value_or(0) - usual) > tolerance * usual)
    info_.calibration.frameIntervalS = usual;

  for (int frame = 0, gap = 0; frame < info_.frames; ++frame) {
    if (gap + 1 < std::ssize(steps) && frame >= known[gap + 1]) ++gap;
    if (!std::isfinite(times[frame])) times[frame] = times[known[gap]] + (frame - known[gap]) * steps[gap];
    info_.timesS.push_back(times[frame] - times.front());
  }
}

void CorrectedMovie::orderChannels() {
  ownChannels_ = info_.channels;
  channelNumbers_ = info_.allChannels();
  if (options_.channelOrder.empty()) return;
  const std::vector<std::string> own = std::exchange(info_.channelNames, options_.channelOrder);
  channelNumbers_.clear();
  for (const std::string& name : options_.channelOrder) {
    const auto found = std::ranges::find(own, lowerCase(name), lowerCase);
    channelNumbers_.push_back(found == own.end() ? -1 : static_cast<int>(found - own.begin()));
  }
  if (std::ranges::max(channelNumbers_) < 0)
    throw InputError(fmt::format("The movie has none of the channels {}. Its own are: {}.",
                                 joined(options_.channelOrder), joined(own)));
  info_.setAxes(info_.location, info_.frames, std::ssize(channelNumbers_), info_.slices);
  info_.colour = false;
}

void CorrectedMovie::nameChannels() {
  constexpr std::array colours{"Red", "Green", "Blue"};
  info_.channelNames.resize(info_.channels);
  for (std::size_t channel = 0; channel < info_.channelNames.size(); ++channel)
    if (info_.channelNames[channel].empty())
      info_.channelNames[channel] =
          info_.colour && channel < colours.size() ? colours.at(channel) : fmt::format("Channel {}", channel);
}

}  // namespace cellreel
