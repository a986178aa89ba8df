#include "core/jobs/session/picture.hpp"

#include "core/base/stopwatch.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/engine/binding.hpp"

namespace cellreel {
namespace {

Layer makeLayer(Worker& worker, std::string name, Key chain, const Frame& frame, const PictureSpec& spec,
                std::optional<double>& downloadMs) {
  Layer layer{
      std::move(name), chain, frame, frame, divideUp(greater(frame.width(), frame.height()), spec.limits.largestSide),
      nullptr};
  if (layer.shrink > 1) layer.shown = worker.run(op::Shrink{frame, layer.shrink});
  if (spec.withDistributions && frame.kind() == Kind::Grey) layer.distribution = distributionOf(worker, frame);
  worker.finish();
  if (layer.shown.memory() == Memory::Device && !spec.limits.takesDeviceFrames) {
    const Stopwatch downloading;
    layer.shown = worker.download(layer.shown);
    downloadMs = downloadMs.value_or(0) + downloading.elapsedMs();
  }
  return layer;
}

/// Adds what the stages that lead to `stage`, and those that track it, draw over its cells.
void addOverlays(Lane& lane, const Plan& plan, int stage, const Frame& cells, const PictureSpec& spec,
                 MadePicture& made) {
  std::vector<int> drawing = plan.pathTo(stage);
  // Only the last tracks give the cells their numbers.
  std::erase_if(drawing, [&](int other) { return plan.stages()[other]->has(Role::Tracks); });
  if (const int tracker = trackerOf(plan, stage); tracker >= 0 && tracker < spec.shown) drawing.push_back(tracker);
  for (const int other : drawing) {
    const BoundStage& bound = *plan.stages()[other];
    if (!bound.enabled || !bound.type->overlay) continue;
    Overlay overlay =
        bound.type->overlay({lane.worker(), bound.arguments, bound.findings, cells, spec.frame, spec.trailFrames});
    std::ranges::move(overlay.trails, std::back_inserter(made.picture.trails));
    if (overlay.outlines)
      made.picture.outlines.push_back(
          makeLayer(lane.worker(), "overlay " + bound.id, bound.key, overlay.outlines, spec, made.downloadMs));
  }
}

}  // namespace

std::string channelLayerName(int channel) {
  return "channel " + channelText(channel);
}

std::string stageLayerName(const std::string& id) {
  return "stage " + id;
}

std::shared_ptr<const Distribution> distributionOf(Worker& worker, const Frame& frame) {
  constexpr int mostBins = 160;
  constexpr double clipped = 0.001;
  const Histogram histogram = histogramOf(worker, frame);
  HistogramSummary all;
  for (int level = 0; level < levelCount; ++level) all.add(level, histogram.counts[level]);
  // Whole levels to a bin, or the bars would ripple.
  const int levelsPerBin = divideUp(all.last - all.first + 1, mostBins);
  auto distribution = std::make_shared<Distribution>();
  distribution->counts.resize(divideUp(all.last - all.first + 1, levelsPerBin));
  for (int level = all.first; level <= all.last; ++level)
    distribution->counts[(level - all.first) / levelsPerBin] += histogram.counts[level];
  const auto widened = [](double low, double high) {
    return Contrast{low, high > low ? high : low + greater(1.0, std::abs(low))};
  };
  distribution->span =
      widened(histogram.scale.valueOf(all.first),
              histogram.scale.valueOf(all.first + static_cast<double>(levelsPerBin * distribution->counts.size())));
  distribution->automatic = {histogram.quantile(clipped), histogram.quantile(1 - clipped)};
  if (distribution->automatic.high <= distribution->automatic.low) distribution->automatic = distribution->span;
  return distribution;
}

MadePicture makePicture(Lane& lane, Plan& plan, const PictureSpec& spec) {
  const int shown = spec.shown - 1;
  const bool bad = plan.source().skipped().contains(spec.frame);
  const Source source = (bad ? plan.source().skipping({}) : plan.source()).with({plan.channelOf(shown), {}});
  std::vector<int> channels;
  for (int channel = 0; spec.composite && channel < lesser(source.info().channels, maxCompositeChannels); ++channel)
    channels.push_back(channel);
  if (std::ranges::count(channels, source.channel()) == 0) channels.push_back(source.channel());

  // The targets are the channels, the other measured stages, and last the result.
  std::vector<int> targets(channels.size());
  std::ranges::transform(channels, targets.begin(),
                         [&](int channel) { return plan.addRegistered(source.with({channel, {}}), spec.shown); });
  const bool computes = !spec.rawOnly && !bad;
  const bool hasResult = computes && std::ranges::count(targets, plan.outputOf(shown)) == 0;
  std::vector<int> outlined;
  for (const int stage : plan.measured())
    if (computes && stage < shown && plan.kindAt(stage) != Kind::Grey) {
      outlined.push_back(stage);
      targets.push_back(plan.addCarried(stage, spec.shown));
    }
  if (hasResult) targets.push_back(plan.outputOf(shown));

  MadePicture made{{}, lane.evaluate(plan, targets, spec.frame), {}};
  const auto layerOf = [&](std::size_t index, std::string name) {
    return makeLayer(lane.worker(), std::move(name), plan.nodes()[targets[index]].key, made.evaluation.frames[index],
                     spec, made.downloadMs);
  };
  Picture& picture = made.picture;
  picture.frame = spec.frame;
  picture.size = source.size();
  picture.missing = hasResult ? !plan.has(targets.back(), spec.frame) : !source.has(spec.frame);
  picture.colour = source.info().colour;
  picture.engine = &lane.engine();
  picture.bad = bad;
  picture.leftOut = plan.field().leftOut;
  picture.complete = !spec.rawOnly;
  picture.provisional = shown >= 0 && plan.stages()[shown]->provisional;
  picture.ownChannel = static_cast<int>(std::ranges::find(channels, source.channel()) - channels.begin());
  for (std::size_t index = 0; index < channels.size(); ++index) {
    picture.raw.push_back(layerOf(index, channelLayerName(channels[index])));
    picture.raw.back().missing = !source.with({channels[index], {}}).has(spec.frame);
  }
  for (std::size_t index = 0; index < outlined.size(); ++index)
    picture.outlines.push_back(layerOf(channels.size() + index, stageLayerName(plan.stages()[outlined[index]]->id)));
  if (hasResult) picture.result = layerOf(targets.size() - 1, stageLayerName(plan.stages()[shown]->id));

  const int marked = outlined.empty() ? shown : outlined.front();
  if (computes && !picture.missing && plan.kindAt(marked) == Kind::Labels)
    addOverlays(lane, plan, marked, made.evaluation.frames[channels.size()], spec, made);
  return made;
}

double valueAt(Worker& worker, const Frame& frame, int x, int y) {
  return visitPixelType(
      frame.type(), [&]<class T>(T) { return static_cast<double>(worker.readTable<T>(frame.pixel(x, y)).front()); });
}

}  // namespace cellreel
