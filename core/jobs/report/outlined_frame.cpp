#include "core/jobs/report/outlined_frame.hpp"

#include "core/compute/ops/pixel_ops.hpp"
#include "core/compute/slices.hpp"
#include "core/engine/backend_choice.hpp"
#include "core/engine/recipe/graph.hpp"
#include "core/jobs/session/picture.hpp"

namespace cellreel {

OutlinedFrame outlinedFrameOf(Engines& engines, const SiteRecord& record, int frame, const std::stop_token& stop) {
  const Recipe& recipe = record.project.recipe;
  const Source source(openMovie(record.project.movie.location, record.project.movie.options), recipe.selection);
  const int measured = measuredStages(recipe).front();
  const Calibration& calibration = source.info().calibration;
  if (kindOf(recipe, measured) == Kind::Grey) return {source.read(frame), {}, calibration.pixelSizeUm};
  const bool moves = std::ranges::any_of(
      recipe.stages, [](const Stage& stage) { return stage.enabled && stage.type->geometry.motion; });
  if (!moves && measured + 1 == std::ssize(recipe.stages) && std::filesystem::exists(record.frames))
    return {source.read(frame),
            Source(openMovie(record.frames.string()),
                   {{}, source.isVolume() ? std::optional(Selection::volume) : std::nullopt})
                .read(frame),
            calibration.pixelSizeUm};
  // The stored frames would not lie on the movie's, so this one is computed again, without a pass over the movie.
  OutlinedFrame outlined;
  runOrFallBack(engines, BackendChoice::Auto, recipe, source.size(), [&](Engine& engine) {
    Lane lane = Lane::inBackground(engine, stop);
    const Plan plan = bindRecipe(lane, source, recipe, Passes::UseFinished);
    const int raw = plan.channel(plan.channelOf(measured).value_or(source.channel())).shown;
    const std::vector<Frame> made = lane.evaluate(plan, {raw, plan.finalOf(measured)}, frame).frames;
    outlined = {keptOnHost(lane.worker(), made[0]), keptOnHost(lane.worker(), made[1]),
                calibration.resampled(plan.framing().step).pixelSizeUm};
  });
  return outlined;
}

OutlinedSquare middleSquareOf(Worker& worker, const OutlinedFrame& whole, int mostPixels) {
  const int z = tellingSliceOf(worker, whole.raw);
  const OutlinedFrame frame{sliceOf(worker, whole.raw, z), sliceOf(worker, whole.cells, z)};
  const int shorter = lesser(frame.raw.width(), frame.raw.height());
  const int shrink = lesser(4, divideUp(shorter, mostPixels));
  const Frame small = worker.download(worker.run(op::Shrink{worker.upload(frame.raw), shrink}));
  const Contrast contrast = distributionOf(worker, worker.upload(small))->automatic;
  Figure::Image tile{{}, lesser(mostPixels, shorter / shrink), {}};
  const int left = (small.width() - tile.side) / 2;
  const int top = (small.height() - tile.side) / 2;
  const auto cellAt = [&, cells = frame.cells.floats()](int x, int y) {
    return cells.data == nullptr ? 0 : cells.nearest(x * shrink + shrink / 2, y * shrink + shrink / 2);
  };
  for (int y = top; y < top + tile.side; ++y)
    for (int x = left; x < left + tile.side; ++x) {
      const float cell = cellAt(x, y);
      const bool edge = cell != 0 && (cellAt(x + 1, y) != cell || cellAt(x - 1, y) != cell ||
                                      cellAt(x, y + 1) != cell || cellAt(x, y - 1) != cell);
      const auto grey = static_cast<u8>(
          255 * clamped((small.floats()(x, y) - contrast.low) / (contrast.high - contrast.low), 0.0, 1.0));
      const std::array colour = edge ? std::array<u8, 3>{255, 110, 0} : std::array{grey, grey, grey};
      tile.pixels.insert(tile.pixels.end(), colour.begin(), colour.end());
    }
  return {tile, tile.side * shrink};
}

}  // namespace cellreel
