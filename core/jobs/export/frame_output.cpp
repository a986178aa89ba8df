#include "core/jobs/export/frame_output.hpp"

#include "core/jobs/export/frame_writing.hpp"

namespace cellreel {

FrameOutput makeOutput(Lane& lane, const Plan& plan, const Measurer* measurer, const std::vector<int>& results,
                       WrittenNodes written, int frame) {
  std::vector<int> targets = measurer != nullptr ? measurer->targetsAt(frame) : std::vector<int>();
  targets.insert(targets.end(), results.begin(), results.end());
  const Evaluation evaluation = lane.evaluate(plan, targets, frame);
  FrameOutput output{evaluation.stages, evaluation.uploadMs.value_or(0)};
  if (measurer != nullptr) {
    FrameTables tables =
        lane.timed(Activity::Measuring, [&] { return measurer->measure(lane.worker(), frame, evaluation.frames); });
    output.rows =
        lane.timed(Activity::Writing, [&] { return TableFiles::Rows(std::move(tables), written.cellsAsText); });
  }

  const auto fetch = [&](int node, SampleType type) {
    if (node < 0) return Frame();
    const Frame& result = evaluation.frames[std::ranges::find(targets, node) - targets.begin()];
    const Frame host = lane.timed(Activity::Transfer, [&] { return fetchToWrite(lane.worker(), result, type); });
    return plan.has(node, frame) ? host : blankLike(host);
  };
  const Stopwatch downloading;
  output.written = fetch(written.frames, written.type);
  output.tracked = fetch(written.tracks, SampleType::UInt32);
  output.downloadMs = downloading.elapsedMs();
  return output;
}

}  // namespace cellreel
