#include "core/stages/amendments.hpp"

#include "core/compute/ops/measure_ops.hpp"
#include "core/methods/markup/cell_edits.hpp"

namespace cellreel::stages {
namespace {

StageType amendment(const char* name, std::function<Frame(const StageRun&)> run,
                    std::function<Key(const Findings&, int)> keyAt = {}) {
  StageType type;
  type.name = name;
  type.run = std::move(run);
  type.keyAt = std::move(keyAt);
  return type;
}

std::vector<Edit> editsAt(const Findings& findings, int frame) {
  const auto edits = findings.get<CellEdits>();
  return edits->byFrame.contains(frame) ? edits->byFrame.at(frame) : std::vector<Edit>();
}

Frame applyEdits(const StageRun& run) {
  const std::vector<Edit> edits = editsAt(run.findings, run.frame);
  std::vector<Edit> unapplied;
  return edits.empty() ? run.input()
                       : run.worker.upload(corrected(run.worker, run.input(), edits, unapplied,
                                                     run.findings.get<CellEdits>()->sharesNumbers));
}

Key keyOfEdits(const Findings& findings, int frame) {
  const Key edits = keyOf(editsAt(findings, frame));
  return edits ? keyOf(edits, findings.get<CellEdits>()->sharesNumbers) : Key();
}

}  // namespace

const StageType& mending() {
  static const StageType type = amendment("mending", [](const StageRun& run) {
    const auto& [specks, nearestShown] = *run.findings.get<Flaws>();
    return run(op::Mend{run.input(), specks, nearestShown ? run.worker.uploadOnce(nearestShown) : Frame()});
  });
  return type;
}

const StageType& exclusion() {
  static const StageType type =
      amendment("exclusion", [](const StageRun& run) { return run(op::KeepWhere{run.input(), run.included}); });
  return type;
}

const StageType& correction() {
  static const StageType type = amendment("correction", applyEdits, keyOfEdits);
  return type;
}

Frame corrected(Worker& worker, const Frame& labels, const std::vector<Edit>& edits, std::vector<Edit>& unapplied,
                bool sharesNumbers) {
  Frame copy = worker.allocateForUpload(labels.size(), labels.type());
  std::memcpy(copy.data(), worker.download(labels).data(), copy.bytes());
  // Filters may have dropped the cells with the highest numbers, and not their parts.
  constexpr u32 roomForDropped = 1000;
  const u32 leastNew = sharesNumbers ? std::ranges::max(copy.values<u32>()) + roomForDropped : 1;
  for (const Edit& edit : edits)
    if (!applyCellEdit(edit, copy, leastNew)) unapplied.push_back(edit);
  return copy;
}

}  // namespace cellreel::stages
