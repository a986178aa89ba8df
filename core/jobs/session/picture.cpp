#include "core/jobs/session/picture.hpp"

#include "core/base/stopwatch.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/compute/ops/volume_ops.hpp"
#include "core/compute/slices.hpp"
#include "core/engine/measuring/input_tables.hpp"
#include "core/engine/plan_facts.hpp"
#include "core/methods/measuring/cell_shape.hpp"
#include "core/methods/measuring/shapes.hpp"
#include "core/stages/classifying.hpp"

namespace cellreel {
namespace {

/// Finished, and where the display can take it.
Frame forTheDisplay(Worker& worker, const Frame& frame, const PictureSpec& spec, std::optional<double>& downloadMs) {
  worker.finish();
  if (frame.memory() == Memory::Host || spec.limits.takesDeviceFrames) return frame;
  const Stopwatch downloading;
  Frame onHost = worker.download(frame);
  downloadMs = downloadMs.value_or(0) + downloading.elapsedMs();
  return onHost;
}

/// Small enough for any display's 3-D textures.
Frame reducedForRendering(Worker& worker, const Frame& volume) {
  constexpr int longestSide = 1024;
  constexpr std::size_t mostVoxels = std::size_t{1} << 25U;
  const Size size = volume.size();
  for (int stride = 1;; ++stride) {
    const int sliceStride =
        std::max({1, static_cast<int>(static_cast<float>(stride) / size.zStep), divideUp(size.depth, longestSide)});
    const Size reduced{divideUp(size.width, stride), divideUp(size.height, stride),
                       greater(2, divideUp(size.depth, sliceStride)), size.zStep};
    if (reduced.pixels() > mostVoxels || greater(reduced.width, reduced.height) > longestSide) continue;
    return reduced == size ? volume : worker.run(op::CutBox{volume, reduced, 0, 0, 0, stride, sliceStride});
  }
}

/// What a volume's layer needs whatever its crosshair, which must move without delay.
struct WholeOfALayer {
  std::shared_ptr<const Distribution> distribution;
  Frame solid;
};

void addWhole(Lane& lane, Layer& layer, const PictureSpec& spec, std::optional<double>& downloadMs) {
  const Key key =
      keyOf("whole of a layer", layer.content, spec.withSolids, spec.limits.takesDeviceFrames).at(spec.frame);
  auto whole = lane.engine().cache().find<WholeOfALayer>(key);
  if (!whole) {
    const auto made = std::make_shared<WholeOfALayer>();
    if (layer.frame.kind() == Kind::Grey) made->distribution = distributionOf(lane.worker(), layer.frame);
    if (spec.withSolids)
      made->solid = forTheDisplay(lane.worker(), reducedForRendering(lane.worker(), layer.frame), spec, downloadMs);
    lane.engine().cache().keep(key, whole = made, made->solid.bytes() + 1);
  }
  std::tie(layer.distribution, layer.solid) = std::tie(whole->distribution, whole->solid);
}

Layer makeLayer(Lane& lane, std::string name, Key content, const Frame& frame, const PictureSpec& spec,
                MadePicture& made) {
  Worker& worker = lane.worker();
  const Size size = frame.size();
  const int longest = std::max({size.width, size.height, Section{size, Axis::X}.size().width});
  Layer layer{.name = std::move(name),
              .content = content,
              .frame = frame,
              .shrink = divideUp(longest, spec.limits.largestSide)};
  if (frame.isVolume())
    addWhole(lane, layer, spec, made.downloadMs);
  else if (spec.withDistributions && frame.kind() == Kind::Grey)
    layer.distribution = distributionOf(worker, frame);
  const Point cursor = made.picture.framing.fromMovie(spec.cursor);
  for (int axis = 0; axis < (frame.isVolume() ? 3 : 1); ++axis) {
    const Frame section = sectionOf(worker, frame, Section::through(cursor, static_cast<Axis>(axis), size));
    layer.shown.at(axis) = forTheDisplay(
        worker, layer.shrink > 1 ? worker.run(op::Shrink{section, layer.shrink}) : section, spec, made.downloadMs);
  }
  return layer;
}

std::vector<CellMark> cellsOf(Lane& lane, const Layer& layer, const Picture& picture) {
  const Key key = keyOf("cell marks", layer.content.at(picture.frame));
  if (const auto known = lane.engine().cache().find<std::vector<CellMark>>(key)) return *known;
  std::vector<CellMark> cells;
  for (const op::ShapeSums& sums : shapesOf(lane.worker(), lane.worker().run(op::IndexCells{layer.frame}))) {
    if (sums.area == 0) continue;
    const Point centre = picture.framing.toMovie(centreIn(layer.frame.size(), sums));
    cells.push_back({sums.label, centre, centre});
    if (layer.frame.isVolume())
      cells.back().radius = picture.framing.step * diameterIn(layer.frame.size(), static_cast<double>(sums.area)) / 2;
  }
  lane.engine().cache().keep(key, std::make_shared<const std::vector<CellMark>>(cells),
                             cells.size() * sizeof(CellMark));
  return cells;
}

CellMark* cellWith(u32 label, std::vector<CellMark>& cells) {
  const auto found = std::ranges::lower_bound(cells, label, {}, &CellMark::label);
  return found != cells.end() && found->label == label ? &*found : nullptr;
}

/// Makes the layers of masks and labels, with all that stages draw over them.
class OverlayMaker {
 public:
  OverlayMaker(Lane& lane, const Plan& plan, const PictureSpec& spec, MadePicture& made)
      : lane_(lane), plan_(plan), spec_(spec), made_(made) {}

  /// Returns the further layers that stages draw around these cells.
  std::vector<Layer> mark(Layer& layer, int stage) {
    if (layer.frame.kind() != Kind::Labels || made_.picture.missing) return {};
    const auto cells = std::make_shared<std::vector<CellMark>>(cellsOf(lane_, layer, made_.picture));
    layer.cells = cells;
    if (made_.picture.glimpse) return {};
    classify(layer, stage, *cells);
    const auto [first, isFirst] = firstParts_.try_emplace(plan_.stages()[stage]->numbering, cells);
    if (isFirst) return drawOver(layer, stage, cells);
    // The parts of one cell share its colour.
    for (CellMark& part : *cells)
      if (const CellMark* whole = cellWith(part.label, *first->second)) part.anchor = whole->anchor;
    return {};
  }

 private:
  using Cells = std::shared_ptr<std::vector<CellMark>>;

  void classify(Layer& layer, int stage, std::vector<CellMark>& cells) {
    std::shared_ptr<const stages::TaughtClasses> taught;
    for (const auto& each : plan_.stages())
      if (each->type->display.learnsFrom == Examples::Cells && each->numbering == plan_.stages()[stage]->numbering)
        taught = each->findings.get<stages::TaughtClasses>();
    const Table table = taught ? cellTableOf(lane_, plan_, stage, spec_.frame) : Table();
    if (!table.has(classColumn)) return;
    layer.classNames = taught->classifier.classNames;
    for (std::size_t row = 0; row < table.rowCount(); ++row) {
      CellMark* cell = cellWith(static_cast<u32>(table.at(row, table.indexOf("label"))), cells);
      const double number = table.at(row, table.indexOf(classColumn));
      if (cell == nullptr || std::isnan(number)) continue;
      cell->ofClass = static_cast<int>(number) - 1;
      cell->certainty = table.at(row, table.indexOf(certaintyColumn));
    }
  }

  /// By the stages that lead to `stage`, and the one that tracks it.
  std::vector<Layer> drawOver(const Layer& layer, int stage, const Cells& cells) {
    std::vector<int> drawing = plan_.pathTo(stage);
    // Only the last tracks give the cells their numbers.
    std::erase_if(drawing, [&](int other) { return plan_.stages()[other]->has(Role::Tracks); });
    if (const int tracker = trackerOf(plan_, stage); tracker >= 0) drawing.push_back(tracker);
    std::vector<u32> numbers(cells->size());
    std::ranges::transform(*cells, numbers.begin(), &CellMark::label);

    std::vector<Layer> drawn;
    for (const int other : drawing) {
      const BoundStage& bound = *plan_.stages()[other];
      if (!bound.enabled || !bound.type->display.overlay) continue;
      Overlay overlay = bound.type->display.overlay(
          {lane_.worker(), bound.arguments, bound.findings, layer.frame, numbers, spec_.frame, spec_.trailFrames});
      for (Trail& trail : overlay.trails) {
        CellMark& cell = *cellWith(trail.label, *cells);
        cell.anchor = trail.origin;
        cell.trail = std::move(trail.points);
      }
      if (!overlay.outlines) continue;
      drawn.push_back(
          makeLayer(lane_, "overlay " + bound.id, keyOf(bound.key, layer.content), overlay.outlines, spec_, made_));
      drawn.back().cells = cells;
    }
    return drawn;
  }

  Lane& lane_;
  const Plan& plan_;
  const PictureSpec& spec_;
  MadePicture& made_;
  /// By numbering.
  std::map<std::optional<int>, Cells> firstParts_;
};

std::vector<Arrow> arrowsOf(Worker& worker, const BoundStage& stage, const Frame& firstStep) {
  std::vector<Arrow> arrows = stage.type->display.arrows(worker, stage.arguments, firstStep, stage.framing.size);
  for (Arrow& arrow : arrows) arrow = {stage.framing.toMovie(arrow.from), arrow.way * stage.framing.step};
  return arrows;
}

void keepTracksOf(Layer& layer, const Layer& before) {
  if (!layer.cells || !before.cells) return;
  std::map<std::pair<double, double>, const CellMark*> byCentre;
  for (const CellMark& cell : *before.cells) byCentre[{cell.centre.x, cell.centre.y}] = &cell;
  auto cells = std::make_shared<std::vector<CellMark>>(*layer.cells);
  for (CellMark& cell : *cells)
    if (const auto same = byCentre.find({cell.centre.x, cell.centre.y}); same != byCentre.end())
      std::tie(cell.anchor, cell.number, cell.trail) =
          std::tie(same->second->anchor, same->second->number, same->second->trail);
  layer.cells = cells;
}

}  // namespace

std::string channelLayerName(int channel) {
  return "channel " + channelText(channel);
}

std::string stageLayerName(const std::string& id) {
  return "stage " + id;
}

MadePicture makePicture(Lane& lane, const Plan& plan, const PictureSpec& spec, PartOfAFrame* part) {
  const int shown = plan.stageCount() - 1;
  const bool bad = plan.source().skipped().contains(spec.frame);
  const Source source = (bad ? plan.source().skipping({}) : plan.source()).with({plan.channelOf(shown), {}});
  // The channels that a dye was drawn from would hide it.
  const bool unmixed = plan.kindAt(shown) == Kind::Grey && std::ranges::any_of(plan.pathTo(shown), [&](int stage) {
                         return plan.stages()[stage]->enabled && plan.stages()[stage]->type->ports.allChannels;
                       });
  std::vector<int> channels = unmixed ? std::vector<int>() : spec.channels;
  if (std::ranges::count(channels, source.channel()) == 0) channels.push_back(source.channel());

  // The targets are the channels, the other measured stages, and last the result.
  std::vector<int> targets(channels.size());
  std::ranges::transform(channels, targets.begin(), [&](int channel) {
    return bad ? plan.channel(channel).shownThoughBad : plan.channel(channel).shown;
  });
  const bool computes = !spec.rawOnly && !bad;
  const bool hasResult = computes && std::ranges::count(targets, plan.outputOf(shown)) == 0;
  std::vector<int> outlined;
  // A stage that only tracks or gates a measured one gives that one's cells, and they keep its name and style.
  int named = shown;
  for (const int stage : plan.measured()) {
    if (!computes || stage >= shown || plan.kindAt(stage) == Kind::Grey) continue;
    const int node = plan.finalOf(stage);
    if (node == plan.outputOf(shown)) {
      named = stage;
      continue;
    }
    outlined.push_back(stage);
    targets.push_back(node);
  }
  const bool pointsOut =
      hasResult && part == nullptr && plan.stages()[shown]->enabled && plan.stages()[shown]->type->display.arrows;
  if (pointsOut) targets.push_back(plan.firstStepOf(shown));
  if (hasResult) targets.push_back(plan.outputOf(shown));

  MadePicture made{{}, part != nullptr ? Evaluation() : lane.evaluate(plan, targets, spec.frame), {}};
  const auto layerOf = [&](std::size_t index, std::string name) {
    const Key content = plan.nodes()[targets[index]].key;
    if (part == nullptr) return makeLayer(lane, std::move(name), content, made.evaluation.frames[index], spec, made);
    const Framing& own = part->framing();
    return makeLayer(lane, std::move(name), keyOf(content, own.corner.x, own.corner.y, own.size.width, own.size.height),
                     part->frameOf(targets[index], spec.frame), spec, made);
  };
  Picture& picture = made.picture;
  picture.frame = spec.frame;
  picture.framing = part != nullptr ? part->framing() : plan.framingAt(shown);
  picture.cursor = spec.cursor;
  picture.missing = hasResult ? !plan.has(targets.back(), spec.frame) : !source.has(spec.frame);
  picture.colour = source.info().colour;
  picture.engine = &lane.engine();
  picture.bad = bad;
  picture.leftOut = plan.validArea().leftOut;
  picture.glimpse = part != nullptr;
  picture.complete = !spec.rawOnly && !picture.glimpse;
  picture.provisional = shown >= 0 && plan.stages()[shown]->provisional;
  picture.ownChannel = static_cast<int>(std::ranges::find(channels, source.channel()) - channels.begin());
  for (std::size_t index = 0; index < channels.size(); ++index) {
    picture.raw.push_back(layerOf(index, channelLayerName(channels[index])));
    picture.raw.back().missing = !source.with({channels[index], {}}).has(spec.frame);
    picture.raw.back().channel = channels[index];
  }

  OverlayMaker overlays(lane, plan, spec, made);
  const auto stageLayer = [&](std::size_t index, int stage) {
    Layer layer = layerOf(index, stageLayerName(plan.stages()[stage]->id));
    std::ranges::move(overlays.mark(layer, stage), std::back_inserter(picture.outlines));
    return layer;
  };
  for (std::size_t index = 0; index < outlined.size(); ++index)
    picture.outlines.push_back(stageLayer(channels.size() + index, outlined[index]));
  if (pointsOut)
    picture.arrows = arrowsOf(lane.worker(), *plan.stages()[shown], made.evaluation.frames[targets.size() - 2]);
  if (hasResult && picture.arrows.empty()) picture.result = stageLayer(targets.size() - 1, named);
  return made;
}

std::vector<const Layer*> Picture::overlays() const {
  std::vector<const Layer*> layers;
  if (result && result->frame.kind() != Kind::Grey) layers.push_back(&*result);
  for (const Layer& layer : outlines) layers.push_back(&layer);
  return layers;
}

void keepTracks(Picture& picture, const Picture& before) {
  if (!picture.provisional || picture.frame != before.frame) return;
  if (picture.result && before.result) keepTracksOf(*picture.result, *before.result);
  for (std::size_t index = 0; index < lesser(picture.outlines.size(), before.outlines.size()); ++index)
    keepTracksOf(picture.outlines[index], before.outlines[index]);
}

double valueAt(Worker& worker, const Frame& frame, int x, int y) {
  return visitPixelType(
      frame.type(), [&]<class T>(T) { return static_cast<double>(worker.readTable<T>(frame.pixel(x, y)).front()); });
}

}  // namespace cellreel
