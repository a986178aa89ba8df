#include "core/jobs/probe/line_profile.hpp"

#include <fmt/format.h>

#include "core/base/statistics.hpp"
#include "core/jobs/export/refusals.hpp"
#include "core/jobs/probe/still_image.hpp"
#include "core/methods/measuring/scene.hpp"

namespace cellreel {

LineProfile::LineProfile(const Shape& line, const RawFrames& frames) {
  const Shape framed = line.within(frames.framing());
  const Lengths lengths(frames.info(), frames.framing().step);
  width_ = framed.width;
  distanceColumn_ = lengths.length("distance", "distance");
  double start = 0;
  double distance = 0;
  for (std::size_t index = 1; index < framed.points.size(); ++index) {
    const Point way = framed.points[index] - framed.points[index - 1];
    if (way.length() == 0) continue;
    const Point step = way * (1 / way.length());
    // Rounding must not lose the last sample of a line whose length is whole.
    while (static_cast<double>(samples_.size()) <= start + way.length() + 1e-9) {
      const double along = static_cast<double>(samples_.size()) - start;
      samples_.push_back({framed.points[index - 1] + step * along, {-step.y, step.x}});
      distances_.push_back(distance + along * lengths.of(step).length());
    }
    start += way.length();
    distance += lengths.of(way).length();
  }
}

std::vector<double> LineProfile::valuesIn(const RawFrame& frame) const {
  std::vector<double> values;
  values.reserve(samples_.size());
  for (const auto& [place, across] : samples_) {
    FiniteMean mean;
    for (int index = 0; index < width_; ++index) mean.add(frame.at(place + across * (index - (width_ - 1) / 2.0)));
    values.push_back(mean.value());
  }
  return values;
}

double lengthOf(const Shape& line, const MovieInfo& movie) {
  double length = 0;
  for (std::size_t index = 1; index < line.points.size(); ++index)
    length += Lengths(movie).of(line.points[index] - line.points[index - 1]).length();
  return length;
}

Kymograph::Kymograph(RawFrames& frames, Shape along, int ofChannel, FrameRange over)
    : line(std::move(along)), channel(ofChannel), range(over), profile(line, frames) {
  requireWithin(range, frames.info().frames);
  const auto samples = static_cast<int>(profile.distances().size());
  if (samples < 2) throw InputError("A kymograph needs a line that is at least one pixel long.");
  if (greater(samples, range.count()) > maxFrameSide)
    throw InputError(
        fmt::format("A kymograph has at most {} frames, and as many pixels along its line.", maxFrameSide));
  image = Frame::onHost({samples, range.count()}, PixelType::F32);
  frames.forEach(channel, range, "Drawing the kymograph", [&](int frame, const RawFrame& raw) {
    std::ranges::copy(profile.valuesIn(raw), image.view<float>().row(frame - range.first));
  });
}

void Kymograph::save(const Path& path, const MovieInfo& movie, bool overwrite) const {
  if (extensionOf(path) != ".csv") {
    Json how{{"channel", channel}, {"width", line.width}, {"first_frame", range.first}};
    for (const auto [x, y, z] : line.points) how["line"].push_back({x, y});
    for (int frame = range.first; frame <= range.last; ++frame)
      if (const auto time = movie.timeOf(frame)) how["times_s"].push_back(*time);
    const auto spacing = movie.calibration.pixelSizeUm ? std::optional(profile.distances()[1]) : std::nullopt;
    writeStill({{image}, {channel}, {spacing, {}}, {{"kymograph", how}}}, path, movie, overwrite);
    return;
  }
  refuseToReplace(movie, path);
  Table table{{"frame", "time_s", profile.distanceColumn(), "value"}, {}};
  for (int frame = range.first; frame <= range.last; ++frame)
    for (int x = 0; x < image.width(); ++x)
      table.values.insert(table.values.end(), {1.0 * frame, movie.timeOf(frame).value_or(NAN), profile.distances()[x],
                                               image.floats()(x, frame - range.first)});
  PendingFile file(path, overwrite);
  file.write(table.csv());
  file.commit();
}

}  // namespace cellreel
