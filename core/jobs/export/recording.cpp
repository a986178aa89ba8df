#include "core/jobs/export/recording.hpp"

#include "core/base/stopwatch.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/jobs/export/frame_writing.hpp"

namespace cellreel {
namespace {

void refuseUnlessAPlainCopy(const ExportRequest& request) {
  if (!request.recipe.converts() || !request.table.empty())
    throw InputError(
        R"(A recipe works on one channel and slice. To write all as recorded, use the empty recipe, '{"stages": []}'.)");
  if (request.path.empty() || formatOf(request.path) == OutputFormat::NumberedFrames ||
      formatOf(request.path) == OutputFormat::RoiSet)
    throw InputError("All channels or slices need a name that ends in .tif, .ome.tif or .ome.zarr.");
}

/// One for each plane of a frame, with channels fastest.
std::vector<Source> sourcesOfPlanes(const ExportRequest& request) {
  const Source& source = request.source;
  std::vector<Source> sources;
  for (int slice = 0; slice < (request.allSlices ? source.info().slices : 1); ++slice)
    for (int channel = 0; channel < (request.allChannels ? source.info().channels : 1); ++channel)
      sources.push_back(
          source.with({request.allChannels ? channel : source.channel(), request.allSlices ? slice : source.z()})
              .keepingNonFinite());
  return sources;
}

SinkSpec specOfRecording(const ExportRequest& request, const std::vector<Source>& sources, FrameRange range) {
  const MovieInfo& info = request.source.info();
  SinkSpec spec{.size = info.size,
                .type = SampleType::Float32,
                .firstFrame = range.first,
                .facts = {range.count(), info.calibration, {}, {}}};
  if (sources.front().type() != PixelType::F32) spec.type = info.sampleType;
  if (sources.front().channel() >= 0) spec.channelName = info.channelNames.at(sources.front().channel());
  if (request.allChannels) spec.furtherChannelNames.assign(info.channelNames.begin() + 1, info.channelNames.end());
  if (request.allSlices) spec.slices = info.slices;
  if (spec.slices == 1) spec.facts.calibration.forgetZStep();

  Json provenance{
      {"program", "Cellreel " CELLREEL_VERSION}, {"first_frame", range.first}, {"recipe", toJson(Recipe())}};
  i64 plane = 0;
  for (int frame = range.first; frame <= range.last; ++frame) {
    if (!info.timesS.empty() && info.timeOf(frame)) spec.facts.timesS.push_back(info.timesS[frame]);
    for (const Source& source : sources) {
      if (!source.has(frame)) provenance[missingPlanesEntry].push_back(plane);
      ++plane;
    }
  }
  addFacts(provenance, spec.facts);
  spec.provenance = jsonText(provenance, -1);
  return spec;
}

}  // namespace

ExportReport exportRecording(const ExportRequest& request, FrameRange range, const Progress& progress,
                             const std::stop_token& stop) {
  const Stopwatch clock;
  refuseUnlessAPlainCopy(request);
  const std::vector<Source> sources = sourcesOfPlanes(request);
  const SinkSpec spec = specOfRecording(request, sources, range);
  const auto sink = openSink(request.path, spec, request.overwrite);
  const Frame blank = blankLike(Frame::onHost(spec.size, sources.front().type()));
  for (int frame = range.first; frame <= range.last; ++frame) {
    for (const Source& source : sources) {
      throwIfStopped(stop);
      writeFrame(*sink, source.has(frame) ? source.read(frame) : blank, spec.type);
    }
    if (progress) progress(exportingTask, static_cast<double>(frame - range.first + 1) / range.count());
  }
  sink->commit();

  ExportReport report;
  report.frames = range.count();
  report.notices = sources.front().notices();
  if (!missingPlanesIn(spec.provenance).empty())
    report.notices.emplace_back(
        "Some planes were never acquired. The result marks them as missing; other programs will show zeros or NaN.");
  report.totalMs = clock.elapsedMs();
  return report;
}

}  // namespace cellreel
