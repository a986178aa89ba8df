#include "core/stages/amendments.hpp"

#include "core/compute/ops/measure_ops.hpp"
#include "core/methods/markup/cell_edits.hpp"

namespace cellreel::stages {
namespace {

StageType amendment(const char* name, std::function<Frame(const StageRun&)> run) {
  StageType type;
  type.name = name;
  type.run = std::move(run);
  return type;
}

}  // namespace

const StageType& exclusion() {
  static const StageType type = amendment("exclusion", [](const StageRun& run) {
    return run(op::KeepWhere{run.input(), run.findings.maskFor(run.worker)});
  });
  return type;
}

const StageType& correction() {
  static const StageType type = amendment("correction", [](const StageRun& run) {
    if (std::ranges::count(run.findings.edits, run.frame, &Edit::frame) == 0) return run.input();
    std::vector<Edit> unapplied;
    return run.worker.upload(corrected(run.worker, run.input(), run.findings.edits, run.frame, unapplied));
  });
  return type;
}

Frame corrected(Worker& worker, const Frame& labels, const std::vector<Edit>& edits, int frame,
                std::vector<Edit>& unapplied) {
  Frame copy = worker.allocateForUpload(labels.size(), labels.type());
  std::memcpy(copy.data(), worker.download(labels).data(), copy.bytes());
  for (const Edit& edit : edits)
    if (edit.frame == frame && !applyCellEdit(edit, copy)) unapplied.push_back(edit);
  return copy;
}

}  // namespace cellreel::stages
