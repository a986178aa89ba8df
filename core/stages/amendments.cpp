#include "core/stages/amendments.hpp"

#include "core/compute/ops/measure_ops.hpp"
#include "core/methods/markup/cell_edits.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

std::vector<Edit> editsAt(const Findings& findings, int frame) {
  const auto edits = findings.get<CellEdits>();
  return edits->byFrame.contains(frame) ? edits->byFrame.at(frame) : std::vector<Edit>();
}

Frame applyEdits(const StageRun& run) {
  const std::vector<Edit> edits = editsAt(run.findings, run.frame);
  if (edits.empty()) return run.input();
  const Frame copy = run.worker.allocateForUpload(run.input().size(), PixelType::U32);
  std::memcpy(copy.data(), run.worker.download(run.input()).data(), copy.bytes());
  // Filters may have dropped the cells with the highest numbers, and not their parts.
  constexpr u32 roomForDropped = 1000;
  CellEditor editor(copy, run.findings.get<CellEdits>()->sharesNumbers ? roomForDropped : 0);
  for (const Edit& edit : edits) editor.apply(edit);
  return run.worker.upload(copy);
}

Key keyOfEdits(const Findings& findings, int frame) {
  const Key edits = keyOf(editsAt(findings, frame));
  return edits ? keyOf(edits, findings.get<CellEdits>()->sharesNumbers) : Key();
}

}  // namespace

const StageType& mending() {
  static const StageType type = unlistedStep("mending", [](const StageRun& run) {
    const auto& [specks, nearestShown] = *run.findings.get<Flaws>();
    return run(op::Mend{run.input(), specks, nearestShown ? run.worker.uploadOnce(nearestShown) : Frame()});
  });
  return type;
}

const StageType& exclusion() {
  static const StageType type = [] {
    StageType step =
        unlistedStep("exclusion", [](const StageRun& run) { return run(op::KeepWhere{run.input(), run.included}); });
    step.volumes.reach = onePixel;
    return step;
  }();
  return type;
}

const StageType& correction() {
  static const StageType type = unlistedStep("correction", applyEdits, keyOfEdits);
  return type;
}

const StageType& correctionOfHeldCells() {
  static const StageType type = unlistedStep("correction of held cells", applyEdits);
  return type;
}

}  // namespace cellreel::stages
