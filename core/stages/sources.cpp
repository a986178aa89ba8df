#include "core/stages/sources.hpp"
#include "core/base/statistics.hpp"
#include "core/compute/blur.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/formats/label_movie.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

Source chosenChannel(const Source& movie, const Arguments& given, const Findings& /*findings*/) {
  Selection selection;
  if (given.is("channel", "last"))
    selection.channel = movie.info().channels - 1;
  else if (!given.is("channel", "same") && !given.is("channel", "auto"))
    selection.channel = channelNamed(movie.info(), given.text("channel"));
  if (!given.is("z", "same")) selection.z = parseZ(given.text("z"));
  Source chosen = movie.with(selection);
  if (chosen.size() != movie.size())
    throw InputError("A recipe works on volumes throughout, or on none. Set its z to same.");
  return chosen;
}

/// The share of the frame that stands out from its darkest part, beyond noise and by a fifth of what its brightest
/// does.
double stainedShareOf(Worker& worker, const Frame& frame) {
  const Histogram histogram = histogramOf(worker, gaussianBlur(worker, frame, 2));
  const double darkest = histogram.quantile(0.002);
  const double cut = darkest + greater(1.2 * noiseOf(worker, frame), 0.2 * (histogram.quantile(0.995) - darkest));
  double stained = 0;
  for (int level = 0; level < levelCount; ++level)
    stained += histogram.scale.valueOf(level) > cut ? histogram.counts[level] : 0;
  return stained / static_cast<double>(frame.size().pixels());
}

Findings findCellBodies(const AnalysisRun& run) {
  const int channels = run.source.info().channels;
  std::vector<double> shares(channels);
  for (int channel = 0; channel < channels; ++channel)
    for (const int frame : run.sampleFrames)
      shares[channel] += channel == run.source.channel() ? -1 : stainedShareOf(run.worker, run.channel(channel, frame));
  constexpr double nearlyAsWide = 0.7;
  const double enough = nearlyAsWide * std::ranges::max(shares);
  int chosen = 0;
  while (chosen + 1 < channels && shares[chosen] < enough) ++chosen;

  Findings findings = Findings::of("channel", chosen);
  if (channels == 1)
    findings.notices.emplace_back("The movie has only one channel, so it stands for the cell bodies too.");
  return findings;
}

StageType channelStage() {
  return {.name = "channel",
          .title = "Channel",
          .family = "Branches",
          .help = "Starts a branch from one channel of the movie.",
          .definition =
              "The channel's frames, moved by every earlier `register`. Names ignore letter case. `same` is the "
              "recipe's own channel. `auto` looks for whole cells: among the others, it takes the first whose stain "
              "covers at least 0.7 of what the widest does.",
          .parameters =
              {Parameter::channel("channel", "The channel to read.").orWords({"same", "last", "auto", "luminance"}),
               Parameter::integer("z", "same", 0, maxPlanes, Unit::None, "A slice, a projection, or the recipe's own.")
                   .orWords({"same", "max", "mean"})},
          .analyses = {settling("Comparing the channels", "channel", {}, findCellBodies)},
          .ports = {.source = chosenChannel},
          .volumes = {OnVolumes::Whole}};
}

struct ImportedLabels {
  Source source;
  LabelLook look;
};

Findings importLabels(const Source& labels) {
  Findings findings;
  findings.notices = labels.info().notices;
  const LabelLook look = lookOf(labels);
  std::ranges::copy(look.notices, std::back_inserter(findings.notices));
  findings.keep(ImportedLabels{labels, look}, 0);
  return findings;
}

Findings openLabels(const AnalysisRun& run) {
  const Path path = pathFor(run.arguments.text("path"), run.source.info());
  const Key opening =
      run.source.hasPersistentIdentity() ? keyOf(resolved(path).string(), run.source.identity()) : Key();
  return importLabels(Source(openLabelMovie(path, run.source), {}, opening));
}

Source importedSource(const Source& movie, const Arguments& /*given*/, const Findings& findings) {
  const auto imported = findings.get<ImportedLabels>();
  return imported ? imported->source : movie;
}

Frame numberImported(const StageRun& run) {
  return cellsOfFile(run, run.findings.get<ImportedLabels>()->look);
}

StageType labelsFrom() {
  return {.name = "labels_from",
          .title = "Labels from a file",
          .family = "Branches",
          .help = "Lays labels made elsewhere, such as by Cellpose or Fiji, over the movie.",
          .definition =
              "A label movie in any format that opens, or an ImageJ ROI set, of the movie's size and length. A single "
              "frame holds for all. Objects that lie on those of an earlier file take their numbers. The labels are "
              "moved by every earlier `register`. In the path, `{movie}` is the movie's path without its ending, and "
              "`{position}` its position's number.",
          .output = PixelType::U32,
          .parameters = {Parameter::file("path", "{movie}_labels.tif", "The file or folder.")},
          .run = numberImported,
          .analyses = {{"Opening the labels", Reading::FewFrames, {"path"}, always, openLabels}},
          .role = Role::ImportsNumbers,
          .ports = {.source = importedSource},
          .volumes = {OnVolumes::Whole}};
}

}  // namespace

StageType labelsIn(const std::shared_ptr<const Movie>& labels) {
  StageType type = labelsFrom();
  type.analyses.front().run = [labels](const AnalysisRun& run) {
    return importLabels(Source(labelMovieOf(labels, "array", run.source)));
  };
  return type;
}

StageType framesOf(const Source& given, Kind kind) {
  StageType type = unlistedStep("given", {});
  type.ports.source = [given](const Source& /*movie*/, const Arguments&, const Findings&) { return given; };
  if (kind == Kind::Grey) return type;
  type.output = kind == Kind::Mask ? PixelType::U8 : PixelType::U32;
  type.run = [kind](const StageRun& run) {
    return kind == Kind::Mask ? run(op::Convert{run.input(), PixelType::U8}) : takeAsLabels(run);
  };
  return type;
}

std::vector<StageType> sourceStages() {
  return {channelStage(), labelsFrom()};
}

}  // namespace cellreel::stages
