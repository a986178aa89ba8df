#include "core/formats/live/whole_frames.hpp"

namespace cellreel {
namespace {

/// A channel or two may be dark, and the shutter may fail for a frame or two.
constexpr int framesLookedAhead = 3;

std::vector<Plane> planesOf(const Movie& movie, int frame) {
  std::vector<Plane> planes;
  for (int slice = 0; slice < movie.info().slices; ++slice)
    for (int channel = 0; channel < movie.info().channels; ++channel)
      if (movie.has({frame, channel, slice})) planes.push_back({frame, channel, slice});
  return planes;
}

/// Nothing while it cannot be decoded.
Frame pixelsOf(const Movie& movie, Plane plane) {
  Frame pixels = Frame::onHost(movie.info().size, loadedType(movie.info().sampleType));
  try {
    movie.read(plane, pixels);
  } catch (const Error&) {
    return {};
  }
  return pixels;
}

/// Also while the list of its parts cannot be read.
bool lacksParts(const Movie& movie, Plane plane) {
  try {
    return movie.hasGaps(plane);
  } catch (const Error&) {
    return true;
  }
}

/// A file that is yet to be written holds zeros, and a Zarr store its fill value.
bool isFlatFrom(const Frame& pixels, int firstRow) {
  const FloatView values = pixels.floats();
  const float first = values(0, firstRow);
  for (int y = firstRow; y < pixels.height(); ++y)
    for (int x = 0; x < pixels.width(); ++x)
      if (values(x, y) != first && !(std::isnan(first) && std::isnan(values(x, y)))) return false;
  return true;
}

bool endsEmpty(const Frame& pixels) {
  return !pixels ||
         (isFlatFrom(pixels, pixels.height() - 1) && !(std::abs(pixels.floats()(0, pixels.height() - 1)) > 0));
}

bool hasBegun(const Movie& movie, int frame) {
  if (frame >= movie.info().frames) return false;
  return std::ranges::any_of(planesOf(movie, frame), [&](Plane plane) {
    const Frame pixels = pixelsOf(movie, plane);
    return pixels && !isFlatFrom(pixels, 0);
  });
}

Key digestOf(const Frame& pixels) {
  return pixels ? Key::of({pixels.data<const char>(), pixels.bytes()}) : Key();
}

/// Of the first plane of the last of `count` frames.
Key digestOfTheLast(const Movie& movie, int count) {
  const Plane plane{count - 1, 0, 0};
  return count > 0 && count <= movie.info().frames && movie.has(plane) ? digestOf(pixelsOf(movie, plane)) : Key();
}

bool isFollowed(const Movie& movie, int frame) {
  for (int step = 1; step <= framesLookedAhead; ++step)
    if (hasBegun(movie, frame + step)) return true;
  return false;
}

}  // namespace

int WholeFrames::countIn(const Movie& movie) {
  const int before = count_;
  const int last = movie.info().frames - 1;
  if (count_ < last && hasBegun(movie, last)) count_ = last;
  while (count_ < last && isFollowed(movie, count_)) ++count_;
  if (count_ <= last && hasBegun(movie, count_) && hasSettled(movie, count_)) ++count_;
  for (int frame = before; frame < count_; ++frame)
    if (planesOf(movie, frame).empty()) missing_.push_back(frame);
  if (count_ > before) lastWhole_ = digestOfTheLast(movie, count_);
  return count_;
}

bool WholeFrames::areStillIn(const Movie& movie) const {
  return digestOfTheLast(movie, count_) == lastWhole_ &&
         std::ranges::none_of(missing_, [&](int frame) { return hasBegun(movie, frame); });
}

bool WholeFrames::hasSettled(const Movie& movie, int frame) {
  Key digest = keyOf(frame);
  for (const Plane plane : planesOf(movie, frame)) {
    const Frame pixels = pixelsOf(movie, plane);
    if (!pixels || lacksParts(movie, plane)) return false;
    const Plane before{frame - 1, plane.channel, plane.slice};
    if (endsEmpty(pixels) && (frame == 0 || !movie.has(before) || !endsEmpty(pixelsOf(movie, before)))) return false;
    digest = keyOf(digest, digestOf(pixels));
  }
  return std::exchange(latestPixels_, digest) == digest;
}

}  // namespace cellreel
