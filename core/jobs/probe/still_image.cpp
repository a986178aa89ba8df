#include "core/jobs/probe/still_image.hpp"

#include "core/formats/frame_sink.hpp"
#include "core/jobs/export/refusals.hpp"

namespace cellreel {

void requireStillName(const Path& path, const MovieInfo& movie) {
  const std::string ending = extensionOf(path);
  if ((ending != ".tif" && ending != ".tiff" && ending != ".zarr") || formatOf(path) == OutputFormat::NumberedFrames)
    failToWrite(path, "its values need one file whose name ends in .tif, .ome.tif or .ome.zarr");
  refuseToReplace(movie, path);
}

void writeStill(const StillImage& image, const Path& path, const MovieInfo& movie, bool overwrite) {
  requireStillName(path, movie);
  const auto nameOfChannel = [&](int channel) { return channel >= 0 ? movie.channelNames.at(channel) : std::string(); };
  SinkSpec spec{.size = image.planes.front().size(),
                .type = SampleType::Float32,
                .facts = {1, image.calibration, {}, {}},
                .channelName = nameOfChannel(image.channels.front())};
  std::transform(image.channels.begin() + 1, image.channels.end(), std::back_inserter(spec.furtherChannelNames),
                 nameOfChannel);
  Json provenance{{"program", "Cellreel " CELLREEL_VERSION}};
  provenance.update(image.origin);
  addFacts(provenance, spec.facts);
  spec.provenance = jsonText(provenance, -1);

  const auto sink = openSink(path, spec, overwrite);
  for (const Frame& plane : image.planes) sink->write(plane.data());
  sink->commit();
}

}  // namespace cellreel
