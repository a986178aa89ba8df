#include "core/stages/unmixing.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/compute/ops/tap_ops.hpp"
#include "core/methods/unmixing/blind_unmixing.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

std::string matrixText(const std::vector<std::vector<double>>& rows) {
  Grid grid{static_cast<int>(rows.front().size()), static_cast<int>(rows.size()), {}};
  for (const std::vector<double>& row : rows) grid.cells.insert(grid.cells.end(), row.begin(), row.end());
  return textOf(grid);
}

/// A matrix that fits only with a column for each dye is read so.
std::vector<std::vector<double>> typedDyes(const Arguments& given, int channels) {
  if (given.is("matrix", "none")) {
    std::vector<std::vector<double>> own(channels, std::vector<double>(channels));
    for (int channel = 0; channel < channels; ++channel) own[channel][channel] = 1;
    return own;
  }
  const Grid grid = *parseMatrix(given.text("matrix"));
  const bool byRows = grid.width == channels;
  if (!byRows && grid.height != channels)
    throw InputError(fmt::format("Its matrix has {} numbers for each dye, and the movie has {} channel{}.", grid.width,
                                 channels, channels == 1 ? "" : "s"));
  std::vector<std::vector<double>> dyes(byRows ? grid.height : grid.width);
  for (int index = 0; index < std::ssize(grid.cells); ++index)
    dyes[byRows ? index / grid.width : index % grid.width].push_back(grid.cells[index]);
  return dyes;
}

std::vector<double> typedBackground(const Arguments& given, int channels) {
  std::vector<double> levels = parseMatrix(given.text("background")).value_or(Grid{1, 1, {0}}).cells;
  if (levels.size() == 1) levels.resize(channels, levels.front());
  if (std::ssize(levels) != channels)
    throw InputError(fmt::format("Its background must be one number, or one for each of the {} channels.", channels));
  return levels;
}

Findings findUnmixing(const AnalysisRun& run) {
  const Arguments& given = run.arguments;
  const int channels = run.source.info().channels;
  if (channels > Grid::maxSide)
    throw InputError(fmt::format("It takes at most {} channels, and the movie has {}.", Grid::maxSide, channels));
  Mixtures mixtures(channels);
  for (const int frame : run.sampleFrames) {
    std::vector<Frame> planes(channels);
    for (int channel = 0; channel < channels; ++channel)
      planes[channel] = run.worker.download(run.channel(channel, frame));
    mixtures.add(planes);
  }

  Findings findings;
  Spectra spectra{{}, typedBackground(given, channels)};
  if (given.is("method", "matrix")) {
    spectra.dyes = typedDyes(given, channels);
    if (given.is("matrix", "none"))
      findings.notices.emplace_back("There is no matrix to unmix by, so each channel stays as it is.");
  } else {
    const auto dyes = static_cast<int>(given.numberOr("components", channels));
    requireEnoughChannels(dyes, channels);
    if (given.is("background", "auto")) spectra.background = mixtures.background(dyes);
    spectra = mixtures.findSpectra(dyes, spectra.background, given.is("method", "sisal"));
    findings.notices.push_back(fmt::format("The dyes have the matrix {}, above a background of {}.",
                                           matrixText(spectra.dyes), matrixText({spectra.background})));
  }
  findings.keep(Unmixing{spectra, spectra.separation(), spectra.residues(), mixtures.unexplainedBy(spectra)}, 0);
  return findings;
}

Frame blendOfChannels(const StageRun& run, const std::vector<double>& weights, const std::vector<double>& background) {
  std::vector<op::Tap> taps;
  taps.reserve(weights.size());
  for (int channel = 0; const double weight : weights)
    taps.push_back({run.named.at(channelPort(channel++)), 0, 0, static_cast<float>(weight)});
  // Aligning one channel turns that one into floats.
  if (std::ranges::any_of(taps, [](const op::Tap& tap) { return tap.frame.type() == PixelType::F32; }))
    for (op::Tap& tap : taps) tap.frame = run(op::Convert{tap.frame, PixelType::F32});
  const double offset = std::inner_product(weights.begin(), weights.end(), background.begin(), 0.0);
  return run(op::Blend{taps, {}, static_cast<float>(-offset)});
}

Frame unmixChannels(const StageRun& run) {
  const Unmixing& unmixing = *run.findings.get<Unmixing>();
  const Spectra& spectra = unmixing.spectra;
  if (run.arguments.is("component", "residual")) {
    Frame meanSquare;
    for (const std::vector<double>& weights : unmixing.residues) {
      const Frame residue = blendOfChannels(run, weights, spectra.background);
      std::vector<op::Tap> terms{{run(op::Multiply{residue, residue}), 0, 0, 1.F / spectra.channelCount()}};
      if (meanSquare) terms.push_back({meanSquare});
      meanSquare = run(op::Blend{terms, {}});
    }
    return run(op::SquareRoot{meanSquare});
  }
  const int dye = run.arguments.integer("component");
  if (dye >= spectra.dyeCount())
    throw InputError(
        fmt::format("There is no component {} to unmix: the dyes are 0 to {}.", dye, spectra.dyeCount() - 1));
  return blendOfChannels(run, unmixing.separation[dye], spectra.background);
}

/// What a channel would show if only its own dye shone into it.
Frame keepOwnDye(const StageRun& run) {
  const Unmixing& unmixing = *run.findings.get<Unmixing>();
  const int channel = run.arguments.integer("channel");
  const std::map<int, int> dyes = unmixing.spectra.dyesOfChannels();
  if (!dyes.contains(channel)) return run(op::Convert{run.input(), PixelType::F32});
  std::vector<double> weights = unmixing.separation[dyes.at(channel)];
  for (double& weight : weights) weight *= unmixing.spectra.dyes[dyes.at(channel)][channel];
  return blendOfChannels(run, weights, unmixing.spectra.background);
}

}  // namespace

void setSpectra(Arguments& arguments, const Spectra& spectra) {
  arguments.values["method"] = "matrix";
  arguments.values["matrix"] = matrixText(spectra.dyes);
  arguments.values["background"] = matrixText({spectra.background});
}

std::vector<StageType> unmixingStages() {
  static const StageType step = correctingStep("unmixing of a channel", keepOwnDye);
  return {
      {.name = "unmix",
       .title = "Unmix dyes",
       .family = "Branches",
       .help = "Starts a branch from one dye, freed of the others that shine into its channels.",
       .definition =
           "The least-squares amount of one dye, from all channels less their background. `vca` and `sisal` find the "
           "spectra in three fixed frames, and number them in the order of the channels. `residual` is the root mean "
           "square of what the dyes leave unexplained. Each channel's `corrected_` columns then hold its own dye "
           "alone. See [unmixing](signals.md#unmixing-dyes).",
       .output = PixelType::F32,
       .parameters = {Parameter::choice(
                          "method", {"matrix", "vca", "sisal"},
                          "Known spectra; the purest pixels; or the smallest simplex, which needs no pure ones."),
                      Parameter::matrix("matrix", "none", "A row for each dye, with its brightness in each channel.")
                          .onlyWhen("method", {"matrix"}),
                      Parameter::integer(
                          "components", "all", 1, Grid::maxSide, Unit::None,
                          "How many dyes to find, autofluorescence included; all is one for each channel.")
                          .onlyWhen("method", {"vca", "sisal"}),
                      Parameter::integer("component", 0, 0, Grid::maxSide - 1, Unit::None, "The dye to give, from 0.")
                          .orWords({"residual"}),
                      Parameter::matrix(
                          "background", "auto",
                          "One level, or one for each channel. Auto is 0 for a matrix, and else the darkest pixels'.")},
       .run = unmixChannels,
       .scratch = {.bytesPerPixel = 16},
       .analyses = {{"Finding the dyes",
                     Reading::FewFrames,
                     {"method", "matrix", "components", "background"},
                     always,
                     findUnmixing}},
       .ports = {.source = [](const Source& movie, const Arguments& /*given*/,
                              const Findings& /*found*/) { return movie; },
                 .allChannels = true},
       .correction = {.step = &step, .ofAllChannels = true},
       .display = {.learnsFrom = Examples::Regions},
       .reuse = {.freeze = [](Arguments& settled, const Findings& found) {
         setSpectra(settled, found.get<Unmixing>()->spectra);
       }}}};
}

}  // namespace cellreel::stages
