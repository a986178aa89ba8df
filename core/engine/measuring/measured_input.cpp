#include "core/engine/measuring/measured_input.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/engine/plan_facts.hpp"
#include "core/methods/tracking/track_table.hpp"

namespace cellreel {
namespace {

/// The input comes first. The others matter because the background lies outside them all.
std::vector<int> stagesMeasuredWith(const Plan& plan, int input) {
  std::vector<int> stages{input};
  for (const int stage : plan.measured())
    if (stage < plan.stageCount() && stage != input && plan.kindAt(stage) != Kind::Grey) stages.push_back(stage);
  return stages;
}

bool needsAllChannels(const Plan& plan, const std::vector<std::string>& columns) {
  const Lengths lengths(plan.source().info());
  for (const auto& stage : plan.stages())
    for (const Assay& assay : stage->type->assays)
      if (assay.usesAllChannels)
        for (const Column& own : assay.columns(stage->id, lengths, stage->findings).cells)
          if (std::ranges::count(columns, own.name) > 0) return true;
  return false;
}

/// Only these are read, so that a channel which some frames lack does not take those frames away.
std::vector<int> channelsNeededBy(const Plan& plan, const std::vector<std::string>& columns) {
  std::vector<int> channels = plan.source().info().allChannels();
  if (needsAllChannels(plan, columns)) return channels;
  std::erase_if(channels, [&](int channel) {
    return std::ranges::none_of(columns, [word = ofChannel("", channel) + "_"](const std::string& column) {
      return (column + "_").find(word) != std::string::npos;
    });
  });
  return channels;
}

std::shared_ptr<const Table> tracksOf(Engine& engine, const Plan& plan, const Lineage& lineage, int tracker) {
  const Key key = keyOf("tracks", plan.nodes()[plan.outputOf(tracker)].key);
  auto tracks = engine.tables().find<Table>(key);
  if (tracks) return tracks;
  tracks =
      std::make_shared<const Table>(trackTable(lineage, plan.source().info(), {0, plan.source().frameCount() - 1}));
  engine.tables().keep(key, tracks, tracks->values.size() * sizeof(double));
  return tracks;
}

Table chosenColumns(const Table& cells, const Table& tracks, std::vector<std::string> names) {
  names.insert(names.begin(), "label");
  Table chosen{{names.begin(), names.end()}, Table::Values(cells.rowCount() * names.size(), NAN)};
  for (std::size_t column = 0; column < names.size(); ++column)
    for (std::size_t row = 0; const double value : columnOfCellOrTrack(cells, tracks, names[column]))
      chosen.values[row++ * names.size() + column] = value;
  return chosen;
}

}  // namespace

Table cellTableOf(Lane& lane, const Plan& plan, int stage, int frame) {
  const Measurer measurer(plan, stagesMeasuredWith(plan, stage), plan.source().info().allChannels());
  return measurer.measure(lane, frame).front().cells;
}

MeasuredInput::MeasuredInput(Engine& engine, const Plan& plan, int input, std::vector<std::string> columns)
    : columns_(std::move(columns)), measurer_(plan, stagesMeasuredWith(plan, input), channelsNeededBy(plan, columns_)) {
  const Subject& subject = plan.subjectOf(input);
  const std::vector<std::string> offered = columnsOf(subject, plan.source().info());
  for (const std::string& column : columns_)
    if (std::ranges::count(offered, column) == 0)
      throw InputError(fmt::format("The table of '{}' has no column '{}'. Its columns are: {}.", subject.id, column,
                                   joined(offered)));
  const bool needsTracks =
      !std::ranges::all_of(columns_, [&](const std::string& column) { return measurer_.empty()[0].cells.has(column); });
  if (columns_.empty() || (needsTracks && !subject.lineage)) return;
  tracks_ =
      needsTracks ? tracksOf(engine, plan, *subject.lineage, trackerOf(plan, input)) : std::make_shared<const Table>();
  for (const int node : measurer_.allTargets()) ports_.emplace(node, fmt::format("measured {}", ports_.size()));
}

std::map<std::string, int> MeasuredInput::nodesByPort() const {
  std::map<std::string, int> nodes;
  for (const auto& [node, port] : ports_) nodes[port] = node;
  return nodes;
}

Table MeasuredInput::tableFor(const StageRun& run) const {
  std::vector<Frame> targets;
  for (const int node : measurer_.targetsAt(run.frame)) targets.push_back(run.named.at(ports_.at(node)));
  return chosenColumns(measurer_.measure(run.worker, run.frame, targets).front().cells, *tracks_, columns_);
}

}  // namespace cellreel
