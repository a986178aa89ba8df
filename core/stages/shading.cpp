#include "core/methods/signals/shading.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/formats/open_movie.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

/// In host memory. Without gains, the channel stays as it is.
struct Lighting {
  Frame dark;
  Frame gains;
};

/// In the movie's pixels.
struct MovieLighting {
  std::map<int, Lighting> byChannel;
  std::vector<std::string> notices;
};

/// In the pixels of the stage's input.
struct EvenLighting {
  std::map<int, Lighting> byChannel;
  int ownChannel = 0;
};

/// A reference with one channel serves all.
Frame referenceFor(const AnalysisRun& run, const char* parameter, int channel) {
  const Path path = pathFor(run.arguments.text(parameter), run.source.info());
  const auto movie = openMovie(path.string());
  const MovieInfo& own = movie->info();
  const MovieInfo& info = run.source.info();
  if (own.size != info.size)
    throw InputError(fmt::format("The {} field {} has {} × {} pixels, and the movie {} × {}.", parameter,
                                 inQuotes(path), own.size.width, own.size.height, info.size.width, info.size.height));
  if (own.channels != 1 && own.channels != info.channels)
    throw InputError(fmt::format("The {} field {} has {} channels. It needs one, or the movie's {}.", parameter,
                                 inQuotes(path), own.channels, info.channels));
  return meanFrameOf(Source(movie, {own.channels == 1 ? 0 : channel, {}}));
}

Frame evenFrame(Size size, double level) {
  Frame frame = Frame::onHost(size, PixelType::F32);
  std::ranges::fill(frame.values<float>(), static_cast<float>(level));
  return frame;
}

/// Channels share a camera, and structure that passes for noise can only raise an estimate. So it is the lowest.
double estimatedOffset(const AnalysisRun& run) {
  double lowest = NAN;
  for (const int channel : run.source.info().allChannels())
    lowest = std::fmin(lowest, cameraOffsetOf(run.worker, framesAcross(run.source.with({channel, {}}))).value_or(NAN));
  return std::isnan(lowest) ? 0 : lowest;
}

Lighting lightingOf(const AnalysisRun& run, int channel, double offset, std::vector<std::string>& notices) {
  const Arguments& given = run.arguments;
  const std::vector<Frame> frames =
      given.is("flat", "auto") ? framesAcross(run.source.with({channel, {}})) : std::vector<Frame>();
  const std::string name = channel < 0 ? "the luminance" : run.source.info().channelNames.at(channel);
  const Frame dark =
      given.is("dark", "auto") ? evenFrame(run.source.size(), offset) : referenceFor(run, "dark", channel);
  const Frame flat =
      given.is("flat", "auto") ? sharedBackgroundOf(run.worker, frames) : referenceFor(run, "flat", channel);
  Frame gains = flat ? gainsThatEven(flat, dark) : Frame();
  if (!gains && !given.is("flat", "auto"))
    throw InputError(fmt::format("The flat field of {} is no brighter than the dark.", name));
  if (gains && given.is("flat", "auto")) {
    // With hardly more light than noise, a small error in the offset would be a large one in the gains.
    const Frame light = run.worker.run(op::Combine{run.worker.upload(flat), run.worker.upload(dark)});
    const double noise = noiseOf(run.worker, run.worker.upload(frames.front()));
    if (histogramOf(run.worker, light).quantile(0.1) < 2 * noise) gains = {};
  }
  if (!gains)
    notices.push_back(
        fmt::format("{} shows too little background light to tell its shading, and stays as it is. Give "
                    "it a picture of an even sample as flat.",
                    name));
  return {dark, gains};
}

/// All positions of a plate share it, so it is found once.
std::shared_ptr<const MovieLighting> lightingOfMovie(const AnalysisRun& run, const std::vector<int>& channels) {
  const MovieInfo& info = run.source.info();
  const bool ofThePlate = info.positions > 1 && run.arguments.is("flat", "auto") && run.arguments.is("dark", "auto");
  const Key key = keyOf(
      "lighting", info.location, joined(info.channelNames), run.source.z(), channels.front(),
      run.arguments.text("offset"), info.size.width, info.size.height,
      ofThePlate ? stampsOf(std::span(info.allFiles()).first(lesser<std::size_t>(1, info.allFiles().size()))) : "");
  if (auto known = ofThePlate ? run.tables.find<MovieLighting>(key) : nullptr) return known;
  MovieLighting lighting;
  const bool estimatesOffset = run.arguments.is("dark", "auto") && run.arguments.is("offset", "auto");
  const double offset = estimatesOffset ? estimatedOffset(run) : run.arguments.numberOr("offset", 0);
  if (estimatesOffset)
    lighting.notices.push_back(fmt::format("The camera's offset is taken as {:.4g}, from the noise.", offset));
  for (const int channel : channels) lighting.byChannel[channel] = lightingOf(run, channel, offset, lighting.notices);
  auto shared = std::make_shared<const MovieLighting>(std::move(lighting));
  if (ofThePlate) run.tables.keep(key, shared, 2 * channels.size() * info.size.pixels() * sizeof(float));
  return shared;
}

Frame inPixelsOf(const Framing& framing, const Frame& ofTheMovie) {
  if (!ofTheMovie || framing == Framing{ofTheMovie.size()}) return ofTheMovie;
  Frame frame = Frame::onHost(framing.size, PixelType::F32);
  for (int y = 0; y < frame.height(); ++y)
    for (int x = 0; x < frame.width(); ++x) {
      const Point place = framing.toMovie({1.0 * x, 1.0 * y});
      frame.view<float>()(x, y) =
          ofTheMovie.floats().nearest(static_cast<int>(std::lround(place.x)), static_cast<int>(std::lround(place.y)));
    }
  return frame;
}

Findings findLighting(const AnalysisRun& run) {
  std::vector<int> channels = run.source.info().allChannels();
  if (run.inputChannel == Selection::luminance) channels.insert(channels.begin(), run.inputChannel);
  const auto ofMovie = lightingOfMovie(run, channels);
  EvenLighting lighting{.byChannel = {}, .ownChannel = run.inputChannel};
  for (const auto& [channel, own] : ofMovie->byChannel)
    lighting.byChannel[channel] = {inPixelsOf(run.framing, own.dark), inPixelsOf(run.framing, own.gains)};
  Findings findings;
  findings.notices = ofMovie->notices;
  findings.keep(lighting, 2 * channels.size() * run.framing.size.pixels() * sizeof(float));
  return findings;
}

Frame evenOutLight(const StageRun& run) {
  const EvenLighting& all = *run.findings.get<EvenLighting>();
  const auto own =
      all.byChannel.find(run.arguments.values.contains("channel") ? run.arguments.integer("channel") : all.ownChannel);
  if (own == all.byChannel.end() || !own->second.gains) return run(op::Convert{run.input(), PixelType::F32});
  const Frame light = run(op::Combine{run.input(), run.worker.uploadOnce(own->second.dark)});
  return run(op::Multiply{light, run.worker.uploadOnce(own->second.gains)});
}

}  // namespace

std::vector<StageType> shadingStages() {
  static const StageType step = correctingStep("flat field of a channel", evenOutLight);
  return {
      {.name = "flat_field",
       .title = "Flat field",
       .family = "Contrast",
       .help = "Undoes uneven light, so that a cell is as bright in a corner as in the middle.",
       .definition = "(value - dark) × mean(flat - dark) / (flat - dark). The `corrected_` columns of all channels "
                     "follow it. `auto` takes the flat field from the glow of the medium, in 24 frames of the movie "
                     "or of its plate. Put it before any filter. See [shading](signals.md#shading).",
       .accepts = {Kind::Grey},
       .output = PixelType::F32,
       .parameters = {Parameter::file("flat", "auto", "Pictures of an even sample, with one channel or the movie's.")
                          .orWords({"auto"}),
                      Parameter::file("dark", "auto", "Pictures with the shutter closed. Auto takes the offset.")
                          .orWords({"auto"}),
                      Parameter::number("offset", "auto", -anyGrey, anyGrey, Unit::Grey,
                                        "The camera's level without light. Auto tells it from the noise.")
                          .onlyWhen("dark", {"auto"})},
       .run = evenOutLight,
       .scratch = {.bytesPerPixel = 20},
       .analyses = {{"Measuring the light", Reading::FewFrames, {"flat", "dark", "offset"}, always, findLighting}},
       .correction = {.step = &step, .ofAllChannels = true}}};
}

}  // namespace cellreel::stages
