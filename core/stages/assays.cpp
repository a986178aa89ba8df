#include "core/compute/ops/measure_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/stages/families.hpp"
#include "core/stages/structuring_element.hpp"

namespace cellreel::stages {
namespace {

/// The bare places that are wide enough to be a wound.
Frame gapsIn(Worker& worker, const Frame& cells, const Arguments& given) {
  const Frame bare = worker.run(op::Convert{worker.run(op::Combine{cells, {}, -1, maskOn}), PixelType::U8});
  return applyStage(worker, "open", bare, {{"radius", std::floor(given.number("narrowest") / 2)}});
}

Findings findWound(const AnalysisRun& run) {
  Worker& worker = run.worker;
  int first = 0;
  while (first + 1 < run.frameCount && !run.has(first)) ++first;
  Frame gaps = gapsIn(worker, run.input(first), run.arguments);
  if (run.known.mask) gaps = worker.run(op::KeepWhere{gaps, run.known.maskFor(worker)});
  const op::Cells pieces = worker.run(op::IndexCells{worker.run(op::LabelComponents{gaps})});
  const auto shapes = worker.readTable<op::ShapeSums>(worker.run(op::SumShapes{pieces}));

  // Debris or a bridge of cells may already divide it.
  constexpr u64 smallestShare = 5;
  const u64 largest = std::ranges::max(shapes, {}, &op::ShapeSums::area).area;
  std::vector<u32> kept(shapes.size());
  for (std::size_t rank = 1; rank < shapes.size(); ++rank)
    kept[rank] = shapes[rank].area * smallestShare >= largest ? 1 : 0;
  const Frame wound = worker.download(
      worker.run(op::Convert{worker.run(op::Relabel{pieces, worker.uploadTable(kept)}), PixelType::U8}));

  Findings findings;
  findings.mask = Frame::onHost(wound.size(), PixelType::U8);
  std::memcpy(findings.mask.data(), wound.data(), wound.bytes());
  if (largest == 0)
    findings.notices.emplace_back("The first frame has no gap between its cells, so there is no wound to follow.");
  return findings;
}

StageType wound() {
  return {
      .name = std::string(woundType),
      .title = "Wound",
      .family = "Assays",
      .help = "Turns a mask of a scratched sheet into the mask of its gap, and adds the gap's size to the tables.",
      .definition =
          "The background, opened with a disk of width `narrowest`. In the first frame the wound is its largest piece, "
          "with any of at least a fifth of that area. Later it is every piece that touches the first wound, so "
          "holes elsewhere never count, and a closed wound is empty.",
      .accepts = {Kind::Mask},
      .output = PixelType::U8,
      .parameters = {Parameter::number("narrowest", 10.0, 0, 200, Unit::Pixels, "Narrower gaps count as closed.")},
      .run =
          [](const StageRun& run) {
            return run(
                op::KeepMarked{gapsIn(run.worker, run.input(), run.arguments), run.findings.maskFor(run.worker)});
          },
      .scratchBytesPerPixel = 16,
      .analyses = {{"Finding the wound", Reading::FewFrames, {"narrowest"}, always, findWound}},
      .honoursRegions = true};
}

StageType ring() {
  return {
      .name = std::string(ringType),
      .title = "Ring",
      .family = "Assays",
      .help = "Adds to the tables each channel's mean in a ring around each nucleus, and the ratio of nucleus to ring.",
      .definition =
          "The labels pass unchanged. A cell's ring is the pixels beyond `gap` from every cell and within `gap` + "
          "`width` of this one, to which no other cell is nearer. The ratio is (nucleus - background) / (ring - "
          "background).",
      .accepts = {Kind::Labels},
      .output = PixelType::U32,
      .parameters = {Parameter::number("gap", 2.0, 0, 100, Unit::Pixels, "Left out between the nucleus and its ring."),
                     Parameter::number("width", 4.0, 1, 200, Unit::Pixels, "Of the ring.")},
      .run = [](const StageRun& run) { return run.input(); }};
}

}  // namespace

std::vector<StageType> assayStages() {
  return {wound(), ring()};
}

}  // namespace cellreel::stages
