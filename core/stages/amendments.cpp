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
  return edits->contains(frame) ? edits->at(frame) : std::vector<Edit>();
}

Frame applyEdits(const StageRun& run) {
  const std::vector<Edit> edits = editsAt(run.findings, run.frame);
  std::vector<Edit> unapplied;
  return edits.empty() ? run.input() : run.worker.upload(corrected(run.worker, run.input(), edits, unapplied));
}

Key keyOfEdits(const Findings& findings, int frame) {
  return keyOf(editsAt(findings, frame));
}

}  // namespace

const StageType& exclusion() {
  static const StageType type =
      amendment("exclusion", [](const StageRun& run) { return run(op::KeepWhere{run.input(), run.included}); });
  return type;
}

const StageType& correction() {
  static const StageType type = amendment("correction", applyEdits, keyOfEdits);
  return type;
}

Frame corrected(Worker& worker, const Frame& labels, const std::vector<Edit>& edits, std::vector<Edit>& unapplied) {
  Frame copy = worker.allocateForUpload(labels.size(), labels.type());
  std::memcpy(copy.data(), worker.download(labels).data(), copy.bytes());
  for (const Edit& edit : edits)
    if (!applyCellEdit(edit, copy)) unapplied.push_back(edit);
  return copy;
}

}  // namespace cellreel::stages
