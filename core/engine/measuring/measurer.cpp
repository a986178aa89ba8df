#include "core/engine/measuring/measurer.hpp"

#include "core/base/persistent.hpp"
#include "core/compute/ops/measure_ops.hpp"
#include "core/engine/measuring/background_rules.hpp"
#include "core/methods/measuring/shapes.hpp"
#include "core/methods/measuring/usual_measures.hpp"

namespace cellreel {

namespace {

std::vector<u32> finalLabelsOf(const Subject& subject, int frame, const Columns& columns) {
  const std::vector<double> own = columns.ofCells("label");
  std::vector<u32> labels(own.begin(), own.end());
  if (subject.renaming && subject.renaming->detections.at(frame))
    for (u32& label : labels) label = subject.renaming->numberOf(frame, label);
  return labels;
}

/// The value of each of `labels`, from cells in another order; NaN for those that they lack.
std::vector<double> valuesFor(const std::vector<u32>& labels, const std::vector<u32>& ofValues,
                              const std::vector<double>& values) {
  std::map<u32, double> byLabel;
  for (std::size_t row = 0; row < values.size(); ++row) byLabel[ofValues[row]] = values[row];
  std::vector<double> found(labels.size());
  std::ranges::transform(labels, found.begin(),
                         [&](u32 label) { return byLabel.contains(label) ? byLabel.at(label) : NAN; });
  return found;
}

void fillLinkColumns(Table& cells, const Lineage& lineage, int frame) {
  std::vector<Visit> visits;
  for (const double label : cells.column("label"))
    visits.push_back(lineage.has(static_cast<u32>(label)) ? lineage.track(static_cast<u32>(label)).in(frame) : Visit());
  cells.fill("link_doubt", [&](std::size_t row) {
    return visits[row] ? std::round(1000.0 * lineage.linkDoubts[frame][visits[row].cell]) / 1000 : NAN;
  });
  const auto isFilledIn = [&](std::size_t row) { return visits[row] && lineage.cell(visits[row]).filledIn; };
  cells.fill("filled_in", isFilledIn);
  // The oval that stands for such a cell has its size and its axes, but not its outline.
  for (std::size_t column = 0; column < cells.columns.size(); ++column)
    for (std::size_t row = 0; cells.columns[column].needsOutline && row < visits.size(); ++row)
      if (isFilledIn(row)) cells.values[row * cells.columns.size() + column] = NAN;
}

}  // namespace

Measurer::Measurer(const Plan& plan, std::vector<int> stages, const std::function<bool(const MeasuredPixels&)>& wanted)
    : listed_(stages.size()), plan_(plan), lengths_(plan.source().info(), plan.framing().step), area_(plan) {
  for (std::size_t next = 0; next < stages.size(); ++next) {
    const Subject& subject = subjects_.emplace_back(plan.subjectOf(stages[next]));
    empty_.push_back(emptyTablesOf(subject, plan.source().info()));
    for (const PlacedAssay& assay : subject.assays)
      for (const int part : assay.stage->parts)
        if (std::ranges::count(stages, part) == 0) stages.push_back(part);
  }
  pixels_ = subjects_.front().pixels;
  if (wanted) std::erase_if(pixels_, std::not_fn(wanted));
}

Measurer::Measurer(Lane& lane, const Plan& plan, std::vector<int> sampleFrames) : Measurer(plan, plan.measured()) {
  area_.findCommonPart(lane.worker());
  setBackgrounds(backgroundRulesOf(lane, plan, plan.measured(), std::move(sampleFrames)));
}

std::vector<std::string> Measurer::notices() const {
  std::vector<std::string> notices;
  for (const auto& [ending, rule] : backgrounds_.rules)
    if (!rule.notice.empty()) notices.push_back(rule.notice);
  return notices;
}

std::vector<MeasuredPixels> Measurer::pixelsAt(int frame) const {
  std::vector<MeasuredPixels> present = pixels_;
  std::erase_if(present, [&](const MeasuredPixels& pixels) { return !plan_.has(pixels.values, frame); });
  return present;
}

std::vector<int> Measurer::targetsWith(const std::vector<MeasuredPixels>& pixels) const {
  std::vector<int> targets;
  for (const Subject& subject : subjects_) {
    targets.insert(targets.end(), {subject.cells, subject.unfiltered, subject.covered});
    for (const PlacedAssay& assay : subject.assays)
      for (const auto& [port, node] : assay.nodes) targets.push_back(node);
  }
  for (const MeasuredPixels& own : pixels) targets.insert(targets.end(), {own.values, own.corrected});
  return targets;
}

FrameTables Measurer::measure(Worker& worker, int frame, std::span<const Frame> targets) const {
  return renameByTrack(frame, measureLabels(worker, frame, targets));
}

Key Measurer::key() const {
  Key key = keyOf("tables", plan_.regionsKey(), listed_, wantsSpreads_);
  for (std::size_t index = 0; index < subjects_.size(); ++index) {
    key = keyOf(key, subjects_[index].tracked);
    for (const PlacedAssay& assay : subjects_[index].assays) key = keyOf(key, index, assay.stage->id, assay.stage->key);
  }
  for (const MeasuredPixels& pixels : pixels_) key = keyOf(key, pixels.name.ending);
  for (const auto& stage : plan_.stages())
    if (stage->has(Role::SetsBackground)) key = keyOf(key, stage->key);
  return key;
}

Key Measurer::keyAt(int frame) const {
  const std::vector<Key> contents = plan_.contentsAt(frame);
  Key ofFrame = key();
  for (const int node : targetsAt(frame)) ofFrame = keyOf(ofFrame, contents[node]);
  return ofFrame;
}

FrameTables Measurer::measure(Lane& lane, int frame) const {
  Key ofFrame = keyOf(keyAt(frame), backgrounds_.key);
  for (const Subject& subject : subjects_) ofFrame = keyOf(ofFrame, subject.touchupsIn(frame).key());
  if (const auto known = findPersistent<FrameTables>(lane.engine().tables(), ofFrame))
    return renameByTrack(frame, *known);

  const Evaluation evaluation = lane.evaluate(plan_, targetsAt(frame), frame);
  FrameTables measured =
      lane.timed(Activity::Measuring, [&] { return measureLabels(lane.worker(), frame, evaluation.frames); });
  std::size_t bytes = 0;
  for (const StageTables& tables : measured)
    bytes += tables.cells.values.size() * sizeof(double) + 2 * tables.cells.columns.size() * sizeof(Column);
  keepPersistent(lane.engine().tables(), ofFrame, measured, bytes);
  return renameByTrack(frame, std::move(measured));
}

std::shared_ptr<const Measurer::HeldCells> Measurer::heldCellsOf(std::size_t subject) const {
  const std::scoped_lock lock(memory_->mutex);
  return memory_->bySubject[subject];
}

Scene Measurer::sceneOf(Worker& worker, const Subject& subject, int frame, const Look& look,
                        const Frame& included) const {
  if (!subject.hasObjects) return {{}, included, {}};
  const Frame labels = keptWithin(
      worker, subject.touchupsIn(frame).appliedTo(worker, asLabels(worker, look.byNode.at(subject.cells))), included);
  return {worker.run(op::IndexCells{labels}), included,
          keptWithin(worker, look.byNode.at(subject.unfiltered), included)};
}

Measurer::Look Measurer::lookAt(Worker& worker, int frame, std::span<const Frame> targets) const {
  Look look;
  for (std::size_t index = 0; const int node : targetsAt(frame)) look.byNode[node] = targets[index++];
  const Frame included = look.bare = area_.at(worker, frame);
  const auto takeFromBackground = [&](const Frame& objects) {
    if (objects)
      look.bare = look.bare ? worker.run(op::KeepWhere{look.bare, objects, false}) : worker.run(op::MarkBare{objects});
  };
  std::vector<std::size_t> unknown;
  for (std::size_t index = 0; index < subjects_.size(); ++index) {
    if (!plan_.has(subjects_[index].cells, frame)) continue;
    const auto held = heldCellsOf(index);
    look.scenes[index] = held ? held->scene : Scene();
    if (!held) unknown.push_back(index);
  }
  sideBySide(worker, static_cast<int>(unknown.size()), [&](Worker& own, int task) {
    look.scenes.at(unknown[task]) = sceneOf(own, subjects_[unknown[task]], frame, look, included);
  });
  if (unknown.size() > 1) look.finishing = std::make_shared<OnExit>([&worker] { worker.finishQuietly(); });
  for (const auto& [index, scene] : look.scenes) {
    const Subject& subject = subjects_[index];
    takeFromBackground(scene.unfiltered);
    if (subject.areCells && subject.unfiltered != subject.cells) takeFromBackground(scene.cells.labels);
    for (const auto& [assay, stage, place, nodes] : subject.assays) {
      AssayRun run{worker, stage->id, stage->arguments, stage->findings, lengths_, plan_.source(), frame, scene, {}};
      for (const auto& [port, node] : nodes) run.frames[port] = look.byNode.at(node);
      if (assay->claim) takeFromBackground(run.claimed = assay->claim(run));
      look.runs[index].push_back(run);
    }
  }
  return look;
}

std::vector<ChannelSurvey> Measurer::surveyChannels(Worker& worker, int frame, const Look& look) const {
  std::vector<ChannelSurvey> surveys;
  if (std::ranges::none_of(look.scenes, [&](const auto& each) { return subjects_[each.first].hasObjects; }))
    return surveys;
  for (const MeasuredPixels& pixels : pixelsAt(frame)) {
    const MeasuredChannel channel{.name = pixels.name,
                                  .number = pixels.channel,
                                  .values = look.byNode.at(pixels.values),
                                  .corrected = look.byNode.at(pixels.corrected),
                                  .limit = pixels.channel ? limitOf(plan_.source().info().sampleType) : HUGE_VALF,
                                  .wantsSpreads = wantsSpreads_};
    surveys.emplace_back(worker, channel, look.bare, backgrounds_.rules.at(pixels.name.ending), *backgrounds_.floors);
  }
  return surveys;
}

void Measurer::takeUsual(Worker& worker, std::size_t subject, const Look& look, std::vector<ChannelSurvey>& surveys,
                         Columns& columns) const {
  const Subject& own = subjects_[subject];
  const Scene& scene = look.scenes.at(subject);
  double& confluence = columns.frame["confluence_percent"];
  if (const auto held = heldCellsOf(subject)) {
    takeUsualMeasures(worker, scene, lengths_, surveys, &held->outlines, columns);
    confluence = held->confluence;
    return;
  }
  const auto covered = area_.fetchCovered(worker, look.byNode.at(own.covered));
  const std::vector<std::string> ofOutlines = takeUsualMeasures(worker, scene, lengths_, surveys, nullptr, columns);
  confluence = 100 * area_.shareOfCommonPart(covered[0].count);
  const auto isHeld = [&](int node) { return plan_.nodes()[node].held; };
  if (!area_.isSteady() || !std::ranges::all_of(std::array{own.cells, own.unfiltered, own.covered}, isHeld)) return;
  const std::scoped_lock lock(memory_->mutex);
  // Another lane may be reading the first.
  if (auto& kept = memory_->bySubject[subject]; !kept)
    kept = std::make_shared<const HeldCells>(HeldCells{scene, columns.cells().with(ofOutlines), confluence});
}

// They run in the order of their stages, since one may read what an earlier one gave another part of the cells.
void Measurer::runAssays(Look& look, const std::vector<MeasuredChannel>& channels,
                         std::vector<Columns>& columns) const {
  std::set<std::tuple<int, std::size_t, std::size_t>> order;
  for (const auto& [subject, runs] : look.runs)
    for (std::size_t assay = 0; assay < runs.size(); ++assay)
      order.emplace(subjects_[subject].assays[assay].index, subject, assay);
  for (const auto& [stage, subject, assay] : order) {
    AssayRun& run = look.runs.at(subject)[assay];
    const auto labelsOf = [&](std::size_t index) { return finalLabelsOf(subjects_[index], run.frame, columns[index]); };
    run.finalLabels = [&, own = subject] { return labelsOf(own); };
    run.ofPart = [&](const std::string& id, const std::string& column) {
      const std::size_t part = std::ranges::find(subjects_, id, &Subject::id) - subjects_.begin();
      return valuesFor(run.finalLabels(), labelsOf(part), columns.at(part).ofCells(column));
    };
    subjects_[subject].assays[assay].assay->measure(run, channels, columns[subject]);
  }
}

FrameTables Measurer::measureLabels(Worker& worker, int frame, std::span<const Frame> targets) const {
  // The background lies outside the cells of every measured stage, so all are looked at before any is measured.
  Look look = lookAt(worker, frame, targets);
  std::vector<ChannelSurvey> surveys = surveyChannels(worker, frame, look);
  std::vector<Columns> columns;
  columns.reserve(subjects_.size());
  const Columns::Values when{{"frame", frame}, {"time_s", plan_.source().info().timeOf(frame).value_or(NAN)}};
  for (std::size_t index = 0; index < subjects_.size(); ++index)
    columns.emplace_back(empty_[index].cells, when, subjects_[index].areCells);
  std::vector<std::size_t> withObjects;
  for (const auto& [index, scene] : look.scenes)
    if (subjects_[index].hasObjects) withObjects.push_back(index);
  sideBySide(worker, static_cast<int>(withObjects.size()), [&](Worker& own, int task) {
    takeUsual(own, withObjects[task], look, surveys, columns[withObjects[task]]);
  });
  std::vector<MeasuredChannel> channels(surveys.size());
  std::ranges::transform(surveys, channels.begin(), &ChannelSurvey::result);
  runAssays(look, channels, columns);

  FrameTables tables;
  for (std::size_t index = 0; index < listed_; ++index)
    tables.push_back(filledTables(empty_[index].frame, std::move(columns[index])));
  return tables;
}

FrameTables Measurer::renameByTrack(int frame, FrameTables tables) const {
  for (std::size_t index = 0; index < listed_; ++index) {
    const Subject& subject = subjects_[index];
    Table& cells = tables[index].cells;
    if (!subject.lineage) continue;
    if (const auto& found = subject.lineage->detections.at(frame)) {
      const Point jumps = lengths_.of(found->offset);
      tables[index].frame.fill("jump_x_" + lengths_.unit, [&](std::size_t /*row*/) { return jumps.x; });
      tables[index].frame.fill("jump_y_" + lengths_.unit, [&](std::size_t /*row*/) { return jumps.y; });
      if (lengths_.ofVolumes())
        tables[index].frame.fill("jump_z_" + lengths_.unit, [&](std::size_t /*row*/) { return jumps.z; });
    }
    if (const auto& lineage = subject.renaming) {
      // Another branch may lack the frame, and leave nothing to track in it.
      if (!lineage->detections.at(frame)) cells.values.clear();
      const std::vector<double> labels = cells.column("label");
      cells.fill("label", [&](std::size_t row) { return lineage->numberOf(frame, static_cast<u32>(labels[row])); });
      cells.sortBy("label");
    }
    fillLinkColumns(cells, *subject.lineage, frame);
  }
  return tables;
}

}  // namespace cellreel
