#include "core/formats/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/compute/slices.hpp"
#include "core/formats/volumes.hpp"

namespace cellreel {
namespace {

template <class Visit>
void forEachValue(const Frame& frame, const Visit& visit) {
  visitPixelType(frame.type(), [&]<class T>(T) {
    const auto values = frame.values<const T>();
    for (std::size_t index = 0; index < values.size(); ++index) visit(index, static_cast<float>(values[index]));
  });
}

}  // namespace

Source::Source(std::shared_ptr<const Movie> movie, Selection selection, Key opening)
    : shared_(std::make_shared<Shared>()) {
  // To choose among slices says that they are no time points. The first may only be a default.
  if (auto stack = selection.z ? movie->asStack() : nullptr;
      stack && (selection.z != 0 || stack->info().calibration.zStepUm))
    movie = std::move(stack);
  takeMovie(std::move(movie));
  if (!selection.z) shared_->usualSlice = tellingSliceOf(*movie_);
  std::random_device random;
  shared_->lasts = static_cast<bool>(opening);
  shared_->origin = opening ? keyOf(opening, info().slices, stampsOf(info().ownFiles()))
                            : keyOf(random(), random(), random(), random());
  select(selection);
}

void Source::takeMovie(std::shared_ptr<const Movie> movie) {
  movie_ = std::move(movie);
  if (movie_->info().slices == 1) return;
  const auto copy = std::make_shared<MovieInfo>(movie_->info());
  copy->isVolume = true;
  asVolumes_ = copy;
}

void Source::select(Selection selection) {
  chosen_ = selection;
  channel_ = selection.channel.value_or(0);
  z_ = selection.z.value_or(shared_->usualSlice);
  if (z_ < 0 && movie_->info().slices == 1) z_ = 0;
  if (channel_ == Selection::luminance && !info().colour)
    throw InputError("The movie is not in colour, so it has no luminance. Choose a channel by number.");
  if (channel_ >= info().channels)
    throw InputError(
        fmt::format("There is no channel {}: the movie has channels 0 to {}.", channel_, info().channels - 1));
  if (z_ >= info().slices)
    throw InputError(fmt::format("There is no slice {}: the movie has slices 0 to {}.", z_, info().slices - 1));
  if (isVolume()) requireWithinLimits(size());
}

Size Source::size() const {
  if (!isVolume()) return info().size;
  const double step = clamped(info().calibration.zStepInPixels().value_or(1), leastZStep, greatestZStep);
  return {info().size.width, info().size.height, info().slices, static_cast<float>(step)};
}

void Source::requireZStep() const {
  if (isVolume()) cellreel::requireZStep(info().calibration);
}

Source Source::with(Selection selection) const {
  Source other = *this;
  other.select(selection.orElse(chosen_));
  return other;
}

std::optional<Source> Source::atPosition(int position) const {
  const auto other = movie_->otherPosition(position);
  return other ? std::optional(Source(other, chosen_)) : std::nullopt;
}

Source Source::continuedBy(std::shared_ptr<const Movie> longer) const {
  Source other = *this;
  other.takeMovie(std::move(longer));
  return other;
}

Source Source::keepingNonFinite() const {
  Source other = *this;
  other.keepNonFinite_ = loadedType(info().sampleType) == PixelType::F32;
  return other;
}

Source Source::skipping(std::set<int> frames) const {
  Source other = *this;
  other.skipped_ = std::move(frames);
  return other;
}

Source Source::watchedBy(Watcher watcher) const {
  Source other = *this;
  other.watcher_ = std::move(watcher);
  return other;
}

Source Source::suppliedBy(Supplier supplier) const {
  Source other = *this;
  other.supplier_ = std::move(supplier);
  return other;
}

PixelType Source::type() const {
  return channel_ == Selection::luminance || z_ == Selection::meanProjection ? PixelType::F32
                                                                             : loadedType(info().sampleType);
}

std::string Source::identity() const {
  return fmt::format("movie {} {} {} {} {} {}", shared_->origin, channel_, z_, size().zStep, keepNonFinite_,
                     fmt::join(skipped_, ","));
}

std::vector<std::string> Source::notices() const {
  std::vector<std::string> notices = info().notices;
  if (!chosen_.channel && info().channels > 1)
    notices.push_back(fmt::format("The movie has {} channels; the first is used for the recipe.", info().channels));
  if (!chosen_.z && info().slices > 1 && !isVolume())
    notices.push_back(fmt::format(
        "The movie has {} z slices; slice {} is used. To work in 3-D, choose the volume as z.", info().slices, z_));

  if (chosen_.z == Selection::volume && info().slices == 1)
    notices.emplace_back("The movie has no z slices, so its frames are flat. If they are slices, read them as depth.");
  else if (chosen_.z.value_or(0) < 0 && info().slices == 1 && info().frames > 1 && !info().timeOf(0))
    notices.emplace_back("The movie has no z slices to project. If its frames are slices, read them as depth.");
  if (shared_->sawNonFinite)
    notices.emplace_back("Some pixels are NaN or infinite; they enter the recipe as their frame's lowest value.");
  return notices;
}

void Source::requireUnchanged(int time) const {
  for (int slice = 0; slice < info().slices; ++slice)
    if (const Plane plane{time, greater(channel_, 0), slice}; (z_ < 0 || z_ == slice) && movie_->has(plane))
      movie_->requireUnchanged(plane);
}

Frame Source::read(int time) const {
  Frame frame = Frame::onHost(size(), type());
  read(time, frame);
  return frame;
}

Frame Source::readOnDevice(Worker& worker, int time) const {
  if (channel_ < 0 || skipped_.contains(time) || (z_ < 0 && !isVolume())) return {};
  Frame first = movie_->readOnDevice(worker, {time, channel_, greater(z_, 0)});
  if (!first) return {};
  return fromSlices(worker, size(),
                    [&](int z) { return z == 0 ? first : movie_->readOnDevice(worker, {time, channel_, z}); });
}

bool Source::hasSlice(int time, int slice) const {
  if (channel_ != Selection::luminance) return movie_->has({time, channel_, slice});
  return movie_->has({time, 0, slice}) && movie_->has({time, 1, slice}) && movie_->has({time, 2, slice});
}

bool Source::has(int time) const {
  if (skipped_.contains(time)) return false;
  if (z_ >= 0) return hasSlice(time, z_);
  // A channel may be taken in one slice only, and is then its own projection.
  for (int slice = 0; slice < info().slices; ++slice)
    if (hasSlice(time, slice)) return true;
  return false;
}

int Source::nearestSlice(int time, int slice) const {
  for (int distance = 0; distance < info().slices; ++distance)
    for (const int other : {slice - distance, slice + distance})
      if (other >= 0 && other < info().slices && hasSlice(time, other)) return other;
  return slice;
}

int Source::nearestTo(int time) const {
  for (int distance = 0; distance < frameCount(); ++distance)
    for (const int other : {time - distance, time + distance})
      if (other >= 0 && other < frameCount() && has(other)) return other;
  if (!skipped_.empty()) throw InputError("Every frame is marked as bad. Unmark at least one.");
  if (info().slices == 1 && channel_ >= 0)
    throw InputError(
        fmt::format("Channel {}, {}, was never acquired here.", channel_, info().channelNames.at(channel_)));
  throw InputError(fmt::format("Channel {} was never acquired at z {}. Choose another slice or a projection.",
                               channelText(channel_), zText(z_)));
}

void Source::read(int time, const Frame& frame) const {
  time = nearestTo(time);
  if (!supplier_ || !supplier_(*this, time, frame)) readFromMovie(time, frame);
  if (watcher_) watcher_(*this, time, frame);
}

void Source::readFromMovie(int time, const Frame& frame) const {
  if (z_ >= 0)
    readSlice(time, z_, frame);
  else if (isVolume())
    readSlices(time, 0, frame);
  else
    project(time, frame);
  if (!isVolume()) replaceNonFinite(frame);
}

void Source::readSlices(int time, int first, const Frame& frame) const {
  time = nearestTo(time);
  parallelInStretches(frame.depth(), info().readsInTurn ? frame.depth() : 1, [&](int begin, int end) {
    for (int z = begin; z < end; ++z) {
      readSlice(time, nearestSlice(time, first + z), frame.slice(z));
      replaceNonFinite(frame.slice(z));
    }
  });
}

void Source::readSlice(int time, int slice, const Frame& frame) const {
  if (channel_ != Selection::luminance) {
    movie_->read({time, channel_, slice}, frame);
    return;
  }
  constexpr std::array weights{0.299F, 0.587F, 0.114F};
  const Frame plane = Frame::onHost(size(), loadedType(info().sampleType));
  const auto sum = frame.values<float>();
  std::ranges::fill(sum, 0);
  for (int channel = 0; channel < 3; ++channel) {
    movie_->read({time, channel, slice}, plane);
    forEachValue(plane, [&](std::size_t index, float value) { sum[index] += weights.at(channel) * value; });
  }
}

void Source::project(int time, const Frame& frame) const {
  const bool mean = z_ == Selection::meanProjection;
  const Frame plane =
      Frame::onHost(size(), channel_ == Selection::luminance ? PixelType::F32 : loadedType(info().sampleType));
  std::vector<double> total(size().pixels(), mean ? 0 : NAN);
  int present = 0;
  for (int slice = 0; slice < info().slices; ++slice) {
    if (!hasSlice(time, slice)) continue;
    ++present;
    readSlice(time, slice, plane);
    forEachValue(plane, [&](std::size_t index, double value) {
      total[index] = mean ? total[index] + value : std::fmax(total[index], value);
    });
  }
  const double divisor = mean ? present : 1;
  visitPixelType(frame.type(), [&]<class T>(T) {
    std::ranges::transform(total, frame.data<T>(), [&](double value) { return static_cast<T>(value / divisor); });
  });
}

void Source::replaceNonFinite(const Frame& frame) const {
  if (frame.type() != PixelType::F32 || keepNonFinite_) return;
  const auto values = frame.values<float>();
  const auto broken = [](float value) { return !std::isfinite(value); };
  if (std::ranges::count_if(values, broken) == 0) return;
  float lowest = HUGE_VALF;
  for (const float value : values)
    if (!broken(value)) lowest = lesser(lowest, value);
  std::ranges::replace_if(values, broken, broken(lowest) ? 0 : lowest);
  shared_->sawNonFinite = true;
}

}  // namespace cellreel
