#include "core/engine/measuring/measurer.hpp"

#include "core/base/persistent.hpp"
#include "core/compute/ops/logic_ops.hpp"
#include "core/compute/ops/measure_ops.hpp"
#include "core/methods/measuring/shapes.hpp"
#include "core/methods/measuring/usual_measures.hpp"

namespace cellreel {

Measurer::Measurer(const Plan& plan, const std::vector<int>& stages, const std::vector<int>& channels)
    : plan_(plan), lengths_(plan.source().info(), plan.framing().step), area_(plan) {
  for (const int stage : stages)
    empty_.push_back(emptyTablesOf(subjects_.emplace_back(plan.subjectOf(stage)), plan.source().info()));
  for (const int channel : channels) channelNodes_[channel] = plan.channel(channel).measured;
}

Measurer::Measurer(Worker& worker, const Plan& plan)
    : Measurer(plan, plan.measured(), plan.source().info().allChannels()) {
  area_.findCommonPart(worker);
}

std::vector<int> Measurer::allTargets() const {
  std::vector<int> targets;
  for (const Subject& subject : subjects_) {
    targets.insert(targets.end(), {subject.cells, subject.unfiltered, subject.covered});
    for (const PlacedAssay& assay : subject.assays)
      for (const auto& [port, node] : assay.nodes) targets.push_back(node);
  }
  for (const auto& [channel, node] : channelNodes_) targets.push_back(node);
  return targets;
}

std::vector<int> Measurer::targetsAt(int frame) const {
  std::vector<int> targets = allTargets();
  targets.resize(targets.size() - channelNodes_.size());
  for (const auto& [channel, node] : channelNodes_)
    if (plan_.source().with({channel, {}}).has(frame)) targets.push_back(node);
  return targets;
}

FrameTables Measurer::measure(Worker& worker, int frame, std::span<const Frame> targets) const {
  return renameByTrack(frame, measureLabels(worker, frame, targets));
}

Key Measurer::key() const {
  Key key = keyOf("tables", plan_.regionsKey());
  for (std::size_t index = 0; index < subjects_.size(); ++index) {
    key = keyOf(key, subjects_[index].tracked);
    for (const PlacedAssay& assay : subjects_[index].assays) key = keyOf(key, index, assay.stage->id, assay.stage->key);
  }
  return key;
}

FrameTables Measurer::measure(Lane& lane, int frame) const {
  const std::vector<int> targets = targetsAt(frame);
  const std::vector<Key> contents = plan_.contentsAt(frame);
  Key ofFrame = key();
  for (const int node : targets) ofFrame = keyOf(ofFrame, contents[node]);
  for (const Subject& subject : subjects_)
    for (const auto& [piece, whole] : subject.piecesIn(frame)) ofFrame = keyOf(ofFrame, subject.id, piece, whole);
  if (const auto known = findPersistent<FrameTables>(lane.engine().tables(), ofFrame))
    return renameByTrack(frame, *known);

  const Evaluation evaluation = lane.evaluate(plan_, targets, frame);
  FrameTables measured =
      lane.timed(Activity::Measuring, [&] { return measureLabels(lane.worker(), frame, evaluation.frames); });
  std::size_t bytes = 0;
  for (const StageTables& tables : measured)
    bytes += tables.cells.values.size() * sizeof(double) + 2 * tables.cells.columns.size() * sizeof(Column);
  keepPersistent(lane.engine().tables(), ofFrame, measured, bytes);
  return renameByTrack(frame, std::move(measured));
}

Scene Measurer::sceneOf(Worker& worker, const Subject& subject, int frame, const FramesByNode& frames,
                        const Frame& included) const {
  if (!subject.hasObjects) return {{}, included, {}};
  Frame labels = keptWithin(worker, asLabels(worker, frames.at(subject.cells)), included);
  std::vector<op::NewNumber> joins;
  for (const auto& [piece, whole] : subject.piecesIn(frame)) joins.push_back({piece, whole});
  if (!joins.empty()) labels = worker.run(op::Renumber{labels, joins});
  return {worker.run(op::IndexCells{labels}), included, keptWithin(worker, frames.at(subject.unfiltered), included)};
}

std::vector<AssayRun> Measurer::startAssays(Worker& worker, const Subject& subject, int frame, const Scene& scene,
                                            const FramesByNode& frames) const {
  std::vector<AssayRun> runs;
  for (const auto& [assay, stage, nodes] : subject.assays) {
    AssayRun run{worker, stage->id, stage->arguments, stage->findings, lengths_, plan_.source(), frame, scene, {}};
    for (const auto& [port, node] : nodes) run.frames[port] = frames.at(node);
    if (assay->claim) run.claimed = assay->claim(run);
    runs.push_back(run);
  }
  return runs;
}

std::vector<ChannelSurvey> Measurer::surveyChannels(Worker& worker, const FramesByNode& frames,
                                                    const Frame& bare) const {
  std::vector<ChannelSurvey> surveys;
  for (const auto& [channel, node] : channelNodes_)
    if (const auto values = frames.find(node); values != frames.end())
      surveys.emplace_back(worker, channel, values->second, plan_.source().info().sampleType, bare);
  return surveys;
}

FrameTables Measurer::measureLabels(Worker& worker, int frame, std::span<const Frame> targets) const {
  FramesByNode frames;
  for (std::size_t index = 0; const int node : targetsAt(frame)) frames[node] = targets[index++];

  // The background lies outside the cells of every measured stage, so all are looked at before any is measured.
  const Frame included = area_.at(worker, frame);
  Frame bare = included;
  const auto takeFromBackground = [&](const Frame& objects) {
    if (objects) bare = bare ? worker.run(op::KeepWhere{bare, objects, false}) : worker.run(op::MarkBare{objects});
  };
  std::map<std::size_t, Scene> scenes;
  std::map<std::size_t, std::vector<AssayRun>> runs;
  for (std::size_t index = 0; index < subjects_.size(); ++index) {
    const Subject& subject = subjects_[index];
    if (!plan_.has(subject.cells, frame)) continue;
    const Scene& scene = scenes[index] = sceneOf(worker, subject, frame, frames, included);
    takeFromBackground(scene.unfiltered);
    if (subject.areCells && subject.unfiltered != subject.cells) takeFromBackground(scene.cells.labels);
    runs.emplace(index, startAssays(worker, subject, frame, scene, frames));
    for (const AssayRun& run : runs.at(index)) takeFromBackground(run.claimed);
  }
  const bool hasObjects =
      std::ranges::any_of(scenes, [&](const auto& each) { return subjects_[each.first].hasObjects; });
  auto surveys = hasObjects ? surveyChannels(worker, frames, bare) : std::vector<ChannelSurvey>();

  std::vector<Columns> columns;
  columns.reserve(subjects_.size());
  const Columns::Values when{{"frame", frame}, {"time_s", plan_.source().info().timeOf(frame).value_or(NAN)}};
  for (std::size_t index = 0; index < subjects_.size(); ++index)
    columns.emplace_back(empty_[index].cells, when, subjects_[index].areCells);
  for (const auto& [index, scene] : scenes) {
    if (!subjects_[index].hasObjects) continue;
    const auto covered = area_.fetchCovered(worker, frames.at(subjects_[index].covered));
    takeUsualMeasures(worker, scene, lengths_, surveys, columns[index]);
    columns[index].frame["confluence_percent"] = 100 * area_.shareOfCommonPart(covered[0].count);
  }
  std::vector<MeasuredChannel> channels(surveys.size());
  std::ranges::transform(surveys, channels.begin(), &ChannelSurvey::result);
  for (const auto& [index, ofSubject] : runs)
    for (std::size_t assay = 0; assay < ofSubject.size(); ++assay)
      subjects_[index].assays[assay].assay->measure(ofSubject[assay], channels, columns[index]);

  FrameTables tables;
  for (std::size_t index = 0; index < subjects_.size(); ++index)
    tables.push_back(filledTables(empty_[index].frame, std::move(columns[index])));
  return tables;
}

FrameTables Measurer::renameByTrack(int frame, FrameTables tables) const {
  for (std::size_t index = 0; index < subjects_.size(); ++index) {
    const Subject& subject = subjects_[index];
    Table& cells = tables[index].cells;
    if (!subject.lineage) continue;
    if (const auto& found = subject.lineage->detections.at(frame)) {
      const Point jumps = lengths_.of(found->offset);
      tables[index].frame.fill("jump_x_" + lengths_.unit, [&](std::size_t /*row*/) { return jumps.x; });
      tables[index].frame.fill("jump_y_" + lengths_.unit, [&](std::size_t /*row*/) { return jumps.y; });
    }
    if (const auto& lineage = subject.renaming) {
      // Another branch may lack the frame, and leave nothing to track in it.
      if (!lineage->detections.at(frame)) cells.values.clear();
      const std::vector<double> labels = cells.column("label");
      cells.fill("label", [&](std::size_t row) { return lineage->numberOf(frame, static_cast<u32>(labels[row])); });
      cells.sortBy("label");
    }
    const std::vector<double> tracks = cells.column("label");
    cells.fill("link_doubt", [&](std::size_t row) {
      return std::round(1000 * subject.lineage->doubtOf(static_cast<u32>(tracks[row]), frame)) / 1000;
    });
  }
  return tables;
}

}  // namespace cellreel
