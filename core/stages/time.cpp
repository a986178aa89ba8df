#include "core/base/statistics.hpp"
#include "core/compute/blur.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/filter_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

/// Asks how much of a frame's fine structure is still in place one frame later. Pairing each pixel with its diagonal
/// neighbour keeps white noise out of both sides of the comparison.
Findings lookForMotion(const AnalysisRun& run) {
  constexpr double leastStructure = 0.1;
  constexpr double leastShareInPlace = 0.6;
  const auto detail = [&](int frame) {
    const Frame input = run.input(frame);
    return run.worker.run(op::Combine{input, boxBlur(run.worker, input, 8)});
  };
  std::vector<double> sharesInPlace;
  for (const int sample : run.frameCount > 1 ? run.sampleFrames : std::vector<int>()) {
    const int frame = lesser(sample, run.frameCount - 2);
    const Frame now = detail(frame);
    const double structure = meanProductOf(run.worker, now, now, 1, 1);
    if (structure > leastStructure * meanProductOf(run.worker, now, now))
      sharesInPlace.push_back(meanProductOf(run.worker, now, detail(frame + 1), 1, 1) / structure);
  }
  Findings findings;
  if (!sharesInPlace.empty() && median(sharesInPlace) < leastShareInPlace)
    findings.notices.emplace_back(
        "The cells move between frames, so filtering over time erases them. If the whole field drifts, put a register "
        "stage first; otherwise set frames to 0.");
  return findings;
}

StageType boxFilter(std::string name, std::string title, std::string help, std::string_view statistic,
                    std::optional<PixelType> output, std::function<Frame(const StageRun&)> run) {
  return {.name = std::move(name),
          .title = std::move(title),
          .family = "Time",
          .help = std::move(help),
          .definition = "The " + std::string(statistic) +
                        " of the x, y, t box around each pixel. Each repeat reads the frames of the repeat before.",
          .accepts = {Kind::Grey, Kind::Mask},
          .output = output,
          .parameters = {Parameter::integer("radius", 1, 0, 15, Unit::Pixels, "Reach of the box in x and y."),
                         Parameter::integer("frames", 1, 0, 7, Unit::Frames,
                                            "Frames to each side; 0 filters in space only."),
                         repeatParameter(1, 10)},
          .run = std::move(run),
          .window =
              [](const Arguments& arguments) {
                return TimeWindow{arguments.integer("frames"), arguments.integer("repeat")};
              },
          .analyses = {{"Looking for motion",
                        Reading::FewFrames,
                        {},
                        [](const Arguments& arguments) { return arguments.integer("frames") > 0; },
                        lookForMotion}}};
}

}  // namespace

std::vector<StageType> timeStages() {
  return {boxFilter("median_xyt", "Median in space and time",
                    "Removes noise and flicker from cells that hardly move between frames.", "median", {},
                    [](const StageRun& run) { return run(op::Median{run.window, run.arguments.integer("radius")}); }),
          boxFilter("mean_xyt", "Mean in space and time", "Averages neighbouring pixels and frames.", "mean",
                    PixelType::F32, [](const StageRun& run) {
                      return boxBlur(run.worker, run(op::MeanOverTime{run.window}), run.arguments.integer("radius"));
                    })};
}

}  // namespace cellreel::stages
