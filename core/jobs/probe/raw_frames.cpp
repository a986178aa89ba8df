#include "core/jobs/probe/raw_frames.hpp"

#include "core/compute/slices.hpp"

namespace cellreel {

Recipe upToTheLastMove(const Recipe& recipe) {
  auto count = static_cast<int>(recipe.stages.size());
  while (count > 0 && !(recipe.stages[count - 1].enabled && recipe.stages[count - 1].type->geometry.motion)) --count;
  return recipe.upTo(count);
}

double RawFrame::at(Point point) const {
  const Size size = values.size();
  const bool inside = point.x >= -0.5 && point.y >= -0.5 && point.x <= size.width - 0.5 && point.y <= size.height - 0.5;
  if (!inside || !values) return NAN;
  const double x = clamped<double>(point.x, 0, size.width - 1);
  const double y = clamped<double>(point.y, 0, size.height - 1);
  const auto alongRow = [&](double row) {
    return std::lerp(1.0 * at(static_cast<int>(x), static_cast<int>(row)),
                     1.0 * at(static_cast<int>(std::ceil(x)), static_cast<int>(row)), x - std::floor(x));
  };
  return std::lerp(alongRow(std::floor(y)), alongRow(std::ceil(y)), y - std::floor(y));
}

RawFrames::RawFrames(Lane& lane, const Source& source, const Recipe& recipe, Progress progress, int slice)
    : lane_(lane),
      progress_(std::move(progress)),
      slice_(slice),
      plan_(bindRecipe(lane, source, upToTheLastMove(recipe), Passes::Finish, progress_)),
      area_(plan_) {}

RawFrame RawFrames::at(int channel, int frame) {
  const Source source = plan_.source().with({channel, {}}).keepingNonFinite();
  if (!source.has(frame)) return {};
  if (plan_.stageCount() == 0) return {(source.isVolume() ? source.with({{}, slice_}) : source).read(frame), {}};
  Worker& worker = lane_.worker();
  const Frame values = lane_.frameOf(plan_, plan_.channel(channel).exact, frame);
  const Frame recorded = area_.recordedAt(worker, frame);
  return {worker.download(sliceOf(worker, values, slice_)),
          recorded ? worker.download(sliceOf(worker, recorded, slice_)) : Frame()};
}

void RawFrames::forEach(int channel, FrameRange range, const std::string& task,
                        const std::function<void(int, const RawFrame&)>& take) {
  requireWithin(range, info().frames);
  for (int frame = range.first; frame <= range.last; ++frame) {
    throwIfStopped(lane_.worker().stopToken());
    if (progress_) progress_(task, static_cast<double>(frame - range.first) / range.count());
    take(frame, at(channel, frame));
  }
}

}  // namespace cellreel
