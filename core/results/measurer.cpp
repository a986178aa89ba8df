#include "core/results/measurer.hpp"

#include "core/compute/ops/logic_ops.hpp"
#include "core/compute/ops/measure_ops.hpp"
#include "core/methods/measuring/intensities.hpp"
#include "core/methods/measuring/shapes.hpp"

namespace cellreel {

Measurer::Measurer(Lane& lane, Plan& plan)
    : lane_(lane), plan_(plan), lengths_(plan.source().info()), field_(lane.worker(), plan) {
  const Source& source = plan.source();
  for (const int stage : plan.measured())
    empty_.push_back(emptyTablesOf(subjects_.emplace_back(subjectOf(plan, stage)), source.info()));
  for (int channel = 0; channel < source.info().channels; ++channel)
    channelNodes_.push_back(plan.addRegistered(source.with({channel, {}}).keepingNonFinite(), plan.stageCount()));
}

std::vector<int> Measurer::targetsAt(int frame) const {
  std::vector<int> targets;
  for (const Subject& subject : subjects_) {
    targets.insert(targets.end(), {subject.cells, subject.unfiltered, subject.covered});
    for (const PlacedAssay& assay : subject.assays)
      for (const auto& [port, node] : assay.nodes) targets.push_back(node);
  }
  for (int channel = 0; channel < std::ssize(channelNodes_); ++channel)
    if (plan_.source().with({channel, {}}).has(frame)) targets.push_back(channelNodes_[channel]);
  return targets;
}

FrameTables Measurer::measure(int frame, std::span<const Frame> targets) const {
  return renameByTrack(frame, measureLabels(frame, targets));
}

FrameTables Measurer::measure(int frame) const {
  const std::vector<int> targets = targetsAt(frame);
  const std::vector<Key> contents = plan_.contentsAt(frame);
  Key key = keyOf("tables", plan_.regionsKey());
  for (const int node : targets) key = keyOf(key, contents[node]);
  for (std::size_t index = 0; index < subjects_.size(); ++index)
    for (const PlacedAssay& assay : subjects_[index].assays) key = keyOf(key, index, assay.stage->id, assay.stage->key);

  for (const Subject& subject : subjects_) {
    key = keyOf(key, subject.tracked);
    for (const auto& [piece, whole] : subject.piecesIn(frame)) key = keyOf(key, piece, whole);
  }
  auto known = lane_.engine().tables().find<FrameTables>(key);
  if (!known) {
    known = std::make_shared<const FrameTables>(measureLabels(frame, lane_.evaluate(plan_, targets, frame).frames));
    std::size_t bytes = 0;
    for (const StageTables& tables : *known)
      bytes += tables.cells.values.size() * sizeof(double) + 2 * tables.cells.columns.size() * sizeof(std::string);
    lane_.engine().tables().keep(key, known, bytes);
  }
  return renameByTrack(frame, *known);
}

Scene Measurer::sceneOf(const Subject& subject, int frame, const FramesByNode& frames, const Frame& included) const {
  Worker& worker = lane_.worker();
  Frame labels = keptWithin(worker, asLabels(worker, frames.at(subject.cells)), included);
  std::vector<op::NewNumber> joins;
  for (const auto& [piece, whole] : subject.piecesIn(frame)) joins.push_back({piece, whole});
  if (!joins.empty()) labels = worker.run(op::Renumber{labels, joins});
  return {worker.run(op::IndexCells{labels}), included, keptWithin(worker, frames.at(subject.unfiltered), included)};
}

std::vector<AssayRun> Measurer::startAssays(const Subject& subject, const Scene& scene,
                                            const FramesByNode& frames) const {
  std::vector<AssayRun> runs;
  for (const auto& [assay, stage, nodes] : subject.assays) {
    AssayRun run{lane_.worker(), stage->id, stage->arguments, stage->findings, lengths_, scene, {}};
    for (const auto& [port, node] : nodes) run.frames[port] = frames.at(node);
    if (assay->claim) run.claimed = assay->claim(run);
    runs.push_back(run);
  }
  return runs;
}

std::vector<MeasuredChannel> Measurer::surveyChannels(const FramesByNode& frames, const Frame& bare) const {
  std::vector<MeasuredChannel> channels;
  for (int channel = 0; channel < std::ssize(channelNodes_); ++channel)
    if (const auto values = frames.find(channelNodes_[channel]); values != frames.end())
      channels.push_back(
          surveyChannel(lane_.worker(), channel, values->second, plan_.source().info().sampleType, bare));
  return channels;
}

FrameTables Measurer::measureLabels(int frame, std::span<const Frame> targets) const {
  Worker& worker = lane_.worker();
  FramesByNode frames;
  for (std::size_t index = 0; const int node : targetsAt(frame)) frames[node] = targets[index++];

  // The background lies outside the cells of every measured stage, so all are looked at before any is measured.
  const Frame included = field_.at(frame);
  Frame bare = included ? included : worker.run(op::MarkInside{plan_.source().size(), {}});
  const auto takeFromBackground = [&](const Frame& objects) {
    if (objects) bare = worker.run(op::KeepWhere{bare, objects, false});
  };
  std::map<std::size_t, Scene> scenes;
  std::map<std::size_t, std::vector<AssayRun>> runs;
  for (std::size_t index = 0; index < subjects_.size(); ++index) {
    const Subject& subject = subjects_[index];
    if (!plan_.has(subject.cells, frame)) continue;
    const Scene& scene = scenes[index] = sceneOf(subject, frame, frames, included);
    takeFromBackground(scene.unfiltered);
    if (subject.areCells) takeFromBackground(scene.cells.labels);
    runs.emplace(index, startAssays(subject, scene, frames));
    for (const AssayRun& run : runs.at(index)) takeFromBackground(run.claimed);
  }
  const std::vector<MeasuredChannel> channels = surveyChannels(frames, bare);

  FrameTables tables;
  for (std::size_t index = 0; index < subjects_.size(); ++index) {
    const Subject& subject = subjects_[index];
    Columns columns;
    if (scenes.contains(index)) {
      measureShapes(worker, scenes.at(index), lengths_, columns);
      measureIntensities(worker, scenes.at(index).cells, channels, columns);
      columns.frame["confluence_percent"] = 100 * field_.coveredShare(frames.at(subject.covered));
      for (std::size_t assay = 0; assay < subject.assays.size(); ++assay)
        subject.assays[assay].assay->measure(runs.at(index)[assay], channels, columns);
    }
    tables.push_back(filledTables(empty_[index], columns, frame, plan_.source().info()));
  }
  return tables;
}

FrameTables Measurer::renameByTrack(int frame, FrameTables tables) const {
  for (std::size_t index = 0; index < subjects_.size(); ++index) {
    const Subject& subject = subjects_[index];
    Table& cells = tables[index].cells;
    if (!subject.lineage) continue;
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
