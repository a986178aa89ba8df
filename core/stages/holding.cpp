#include <fmt/format.h>

#include "core/compute/ops/pixel_ops.hpp"
#include "core/compute/ops/signal_ops.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

bool holdsOneFrame(const Arguments& given) {
  return std::isfinite(given.numberOr("from", NAN));
}

Findings holding(Worker& worker, const Frame& picture) {
  Findings findings;
  findings.keep(keptOnHost(worker, picture), picture.bytes());
  return findings;
}

Findings holdOneFrame(const AnalysisRun& run) {
  const int frame = run.arguments.integer("from");
  if (frame >= run.frameCount)
    throw InputError(
        fmt::format("There is no frame {} to hold: the movie has frames 0 to {}.", frame, run.frameCount - 1));
  return holding(run.worker, run.worker.run(op::Convert{run.input(frame), PixelType::F32}));
}

Findings holdAllFrames(const AnalysisRun& run) {
  std::vector<int> frames;
  for (int frame = 0; frame < run.frameCount; ++frame)
    if (run.has(frame)) frames.push_back(frame);
  const Size size = run.framing.size;
  const Frame table = run.worker.allocateTable<op::PixelHistory>(static_cast<int>(size.pixels()));
  int count = 0;
  run.forEachInput(frames, [&](Worker& /*worker*/, int frame, const Frame& input) -> Delivery {
    return [&, frame, input] {
      run.report(static_cast<double>(frame) / run.frameCount);
      run.worker.run(op::AddToHistory{input, table, count++});
    };
  });
  using enum op::ReadHistory::Picture;
  const std::map<std::string, op::ReadHistory::Picture> pictures{
      {"activity", Activity}, {"mean", Mean}, {"max", Highest}};
  // The highest of many noisy levels lies this many standard deviations up, of which a mean step is 1.6.
  const double noises = std::sqrt(2 * std::log(count + 1)) + 0.7;
  return holding(run.worker, run.worker.run(op::ReadHistory{table, size, pictures.at(run.arguments.text("from")),
                                                            static_cast<float>(noises / 1.6)}));
}

Frame giveHeldPicture(const StageRun& run) {
  const auto picture = run.findings.get<Frame>();
  return picture ? run.worker.upload(*picture) : run(op::Convert{run.input(), PixelType::F32});
}

}  // namespace

std::vector<StageType> holdingStages() {
  return {
      {.name = "hold",
       .title = "Hold",
       .family = "Time",
       .help = "Gives one picture for the whole movie, so that cells which do not move keep one set of outlines.",
       .definition = "`activity` is each pixel's mean, plus the most that it rose above that beyond its noise. So it "
                     "shows steady cells, and those that light up only once. What follows is computed once, and a "
                     "correction of its cells holds for all frames. Tables still measure each frame.",
       .accepts = {Kind::Grey},
       .output = PixelType::F32,
       .parameters = {Parameter::integer("from", "activity", 0, maxPlanes, Unit::None,
                                         "A frame's number, or a picture of all frames.")
                          .called("picture to hold")
                          .orWords({"activity", "mean", "max"})},
       .run = giveHeldPicture,
       .scratch = {.bytesPerPixel = 24},
       .analyses = {{"Holding a frame", Reading::FewFrames, {"from"}, holdsOneFrame, holdOneFrame},
                    {"Summing up the movie", Reading::WholeMovie, {"from"}, std::not_fn(holdsOneFrame), holdAllFrames}},
       .role = Role::Holds,
       .volumes = {OnVolumes::Whole}}};
}

}  // namespace cellreel::stages
