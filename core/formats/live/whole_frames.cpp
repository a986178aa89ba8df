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

bool isEmptyFrom(const Frame& pixels, int firstRow) {
  const FloatView values = pixels.floats();
  for (int y = firstRow; y < pixels.height(); ++y)
    for (int x = 0; x < pixels.width(); ++x)
      if (std::abs(values(x, y)) > 0) return false;
  return true;
}

bool endsEmpty(const Frame& pixels) {
  return !pixels || isEmptyFrom(pixels, pixels.height() - 1);
}

bool hasBegun(const Movie& movie, int frame) {
  return frame < movie.info().frames && std::ranges::any_of(
                                            planesOf(movie, frame),
                                            [&](Plane plane) {
                                              const Frame pixels = pixelsOf(movie, plane);
                                              return pixels && !isEmptyFrom(pixels, 0);
                                            });
}

bool isFollowed(const Movie& movie, int frame) {
  for (int step = 1; step <= framesLookedAhead; ++step)
    if (hasBegun(movie, frame + step)) return true;
  return false;
}

}  // namespace

int WholeFrames::countIn(const Movie& movie) {
  const int last = movie.info().frames - 1;
  if (count_ < last && hasBegun(movie, last)) count_ = last;
  while (count_ < last && isFollowed(movie, count_)) ++count_;
  if (count_ <= last && hasBegun(movie, count_) && hasSettled(movie, count_)) ++count_;
  return count_;
}

bool WholeFrames::hasSettled(const Movie& movie, int frame) {
  Key digest = keyOf(frame);
  for (const Plane plane : planesOf(movie, frame)) {
    if (movie.hasGaps(plane)) return false;
    const Frame pixels = pixelsOf(movie, plane);
    if (!pixels) return false;
    const Plane before{frame - 1, plane.channel, plane.slice};
    if (endsEmpty(pixels) && (frame == 0 || !movie.has(before) || !endsEmpty(pixelsOf(movie, before)))) return false;
    digest = keyOf(digest, Key::of({pixels.data<const char>(), pixels.bytes()}));
  }
  return std::exchange(latestPixels_, digest) == digest;
}

}  // namespace cellreel
