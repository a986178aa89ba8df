#include "core/jobs/probe/projection.hpp"

#include "core/base/parallel.hpp"

namespace cellreel {
namespace {

constexpr const char* projectingTask = "Projecting";

/// Calls `take` with the index and value of each recorded pixel.
void forEachRecorded(const RawFrame& frame, const auto& take) {
  const int width = frame.values.width();
  parallelFor(frame.values.height(), [&](int y) {
    for (int x = 0; x < width; ++x)
      if (const float value = frame.at(x, y); std::isfinite(value))
        take(static_cast<std::size_t>(y) * width + x, value);
  });
}

Frame filledWith(Size size, float value) {
  Frame frame = Frame::onHost(size, PixelType::F32);
  std::ranges::fill(frame.values<float>(), value);
  return frame;
}

}  // namespace

Frame projectOverTime(RawFrames& frames, int channel, FrameRange range, Projection projection) {
  Frame result = filledWith(frames.framing().size, NAN);
  const auto out = result.values<float>();
  if (projection == Projection::Maximum || projection == Projection::Minimum) {
    frames.forEach(channel, range, projectingTask, [&](int /*frame*/, const RawFrame& raw) {
      forEachRecorded(raw, [&](std::size_t pixel, float value) {
        out[pixel] = projection == Projection::Maximum ? std::fmax(out[pixel], value) : std::fmin(out[pixel], value);
      });
    });
    return result;
  }

  // Welford's method, since sums of squares would lose a small spread on a high level.
  struct Moments {
    double count = 0;
    double mean = 0;
    double squares = 0;
  };
  std::vector<Moments> moments(out.size());
  frames.forEach(channel, range, projectingTask, [&](int /*frame*/, const RawFrame& raw) {
    forEachRecorded(raw, [&](std::size_t pixel, double value) {
      auto& [count, mean, squares] = moments[pixel];
      const double change = value - mean;
      mean += change / ++count;
      squares += change * (value - mean);
    });
  });
  for (std::size_t pixel = 0; pixel < out.size(); ++pixel)
    if (const auto [count, mean, squares] = moments[pixel]; count > 0)
      out[pixel] =
          static_cast<float>(projection == Projection::Mean ? mean : std::sqrt(squares / greater(1.0, count - 1)));
  return result;
}

std::vector<Frame> colourByTime(RawFrames& frames, int channel, FrameRange range, double black, double white,
                                const std::function<Rgb(int frame)>& colourAt) {
  const Size size = frames.framing().size;
  std::vector<Frame> planes{filledWith(size, 0), filledWith(size, 0), filledWith(size, 0)};
  frames.forEach(channel, range, projectingTask, [&](int frame, const RawFrame& raw) {
    const Rgb tint = colourAt(frame);
    forEachRecorded(raw, [&](std::size_t pixel, double value) {
      const auto level = static_cast<float>(clamped((value - black) / (white - black), 0.0, 1.0));
      for (std::size_t part = 0; part < tint.size(); ++part) {
        float& most = planes[part].data<float>()[pixel];
        most = greater(most, level * tint.at(part));
      }
    });
  });
  return planes;
}

}  // namespace cellreel
