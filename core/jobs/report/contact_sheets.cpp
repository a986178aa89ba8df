#include <fmt/format.h>

#include "core/compute/ops/pixel_ops.hpp"
#include "core/compute/slices.hpp"
#include "core/engine/backend_choice.hpp"
#include "core/engine/recipe/graph.hpp"
#include "core/jobs/report/make_report.hpp"
#include "core/jobs/session/picture.hpp"

namespace cellreel {
namespace {

/// A frame and its cells, in host memory.
struct OutlinedFrame {
  Frame raw;
  Frame cells;
};

OutlinedFrame outlinedFrameOf(Engines& engines, const SiteRecord& record, int frame, const std::stop_token& stop) {
  const Recipe& recipe = record.project.recipe;
  const Source source(openMovie(record.project.movie.location, record.project.movie.options), recipe.selection);
  const int measured = measuredStages(recipe).front();
  if (kindOf(recipe, measured) == Kind::Grey) return {source.read(frame), {}};
  const bool moves = std::ranges::any_of(
      recipe.stages, [](const Stage& stage) { return stage.enabled && stage.type->geometry.motion; });
  if (!moves && measured + 1 == std::ssize(recipe.stages) && std::filesystem::exists(record.frames))
    return {source.read(frame), Source(openMovie(record.frames.string()),
                                       {{}, source.isVolume() ? std::optional(Selection::volume) : std::nullopt})
                                    .read(frame)};
  // The stored frames would not lie on the movie's, so this one is computed again, without a pass over the movie.
  OutlinedFrame outlined;
  runOrFallBack(engines, BackendChoice::Auto, recipe, source.size(), [&](Engine& engine) {
    Lane lane = Lane::inBackground(engine, stop);
    const Plan plan = bindRecipe(lane, source, recipe, Passes::UseFinished);
    const int raw = plan.channel(plan.channelOf(measured).value_or(source.channel())).shown;
    const std::vector<Frame> made = lane.evaluate(plan, {raw, plan.finalOf(measured)}, frame).frames;
    outlined = {keptOnHost(lane.worker(), made[0]), keptOnHost(lane.worker(), made[1])};
  });
  return outlined;
}

/// The middle square, reduced no further than leaves the outlines fit to judge.
Figure::Image tileOf(Worker& worker, const OutlinedFrame& whole, Point at) {
  const int z = tellingSliceOf(worker, whole.raw);
  const OutlinedFrame frame{sliceOf(worker, whole.raw, z), sliceOf(worker, whole.cells, z)};
  constexpr int mostPixels = 320;
  const int shorter = lesser(frame.raw.width(), frame.raw.height());
  const int shrink = lesser(4, divideUp(shorter, mostPixels));
  const Frame small = worker.download(worker.run(op::Shrink{worker.upload(frame.raw), shrink}));
  const Contrast contrast = distributionOf(worker, worker.upload(small))->automatic;
  Figure::Image tile{at, lesser(mostPixels, shorter / shrink), {}};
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
  return tile;
}

}  // namespace

std::vector<Figure> contactSheetsOf(Engines& engines, const Study& study, const std::stop_token& stop) {
  constexpr int columns = 6;
  constexpr int perSheet = 6 * columns;
  constexpr double rowHeight = 1.2;
  std::vector<std::pair<const Design::Group*, const Replicate*>> all;
  for (const Design::Group& group : study.design.groups)
    for (const Replicate& replicate : group.replicates)
      if (!study.results.siteFolders[replicate.sites.front()].empty()) all.emplace_back(&group, &replicate);

  const auto worker = engines.cpu().backend().makeWorker(Priority::Background);
  const int across = lesser(columns, greater(2, static_cast<int>(all.size())));
  std::vector<Figure> sheets;
  for (int index = 0; const auto& [group, replicate] : all) {
    throwIfStopped(stop);
    const int place = index++ % perSheet;
    if (place == 0)
      sheets.push_back({.name = std::ssize(all) > perSheet ? fmt::format("outlines-{}", sheets.size() + 1) : "outlines",
                        .title = "Outlines"});
    Figure& sheet = sheets.back();
    const int row = place / across;
    const Point at{1.03 * (place % across), rowHeight * row};
    const int site = replicate->sites.front();
    const int frame = study.lastFrameOf(site);
    std::string failure;
    try {
      const auto record = recordOf(study, site);
      if (!record) throw InputError("Its record is missing.");
      sheet.images.push_back(tileOf(*worker, outlinedFrameOf(engines, *record, frame, stop), at));
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      failure = error.what();
      sheet.labels.emplace_back(at, "cannot be read");
    }
    sheet.series.push_back({Figure::Style::Tile, 0xEEEEEE, {{.at = at, .place = {site, frame}}}});
    sheet.labels.emplace_back(at + Point{0, 0.59}, group->title() == replicate->name
                                                       ? replicate->name
                                                       : replicate->name + " " + group->title());
    sheet.numbers.columns = {"name", "condition", "frame", "count", "note"};
    sheet.numbers.rows.push_back({replicate->name, group->title(), std::to_string(frame),
                                  numberText(courseOf(study.results.frames[site], "count", false).at(frame)), failure});
    sheet.x.range = {-0.5, 1.03 * (across - 1) + 0.5};
    sheet.y.range = {-0.5, at.y + 0.7};
    sheet.y.reversed = sheet.equalScales = true;
    sheet.caption =
        fmt::format("The middle of the first field of {}, at the time of the comparison. Each has its own contrast.",
                    countText({place + 1}, study.design));
  }
  return sheets;
}

}  // namespace cellreel
