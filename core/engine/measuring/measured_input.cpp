#include "core/engine/measuring/measured_input.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/engine/measuring/input_tables.hpp"
#include "core/engine/measuring/track_tables.hpp"
#include "core/engine/plan_facts.hpp"
#include "core/methods/tracking/track_table.hpp"

namespace cellreel {
namespace {

std::shared_ptr<const Table> tracksOf(Engine& engine, const Plan& plan, int input) {
  const Subject& subject = plan.subjectOf(input);
  Key key = keyOf("tracks", plan.nodes()[plan.outputOf(subject.tracked ? trackerOf(plan, input) : input)].key);
  for (const PlacedAssay& placed : subject.trackAssays) key = keyOf(key, placed.stage->key);
  auto tracks = engine.tables().find<Table>(key);
  if (tracks) return tracks;
  const FrameRange all{0, plan.source().frameCount() - 1};
  tracks =
      std::make_shared<const Table>(trackTablesOf(subject, subject.lineage.get(), plan.source().info(), all).tracks);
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

MeasuredInput::MeasuredInput(Lane& lane, const Plan& plan, int input, std::vector<std::string> columns)
    : columns_(std::move(columns)), measurer_(measurerOfColumns(lane, plan, input, columns_)) {
  const Subject& subject = plan.subjectOf(input);
  const std::vector<std::string> offered = namesOf(columnsOf(subject, plan.source().info()));
  for (const std::string& column : columns_)
    if (std::ranges::count(offered, column) == 0)
      throw InputError(fmt::format("The table of '{}' has no column '{}'. Its columns are: {}.", subject.id, column,
                                   joined(offered)));
  const bool needsTracks =
      !std::ranges::all_of(columns_, [&](const std::string& column) { return measurer_.empty()[0].cells.has(column); });
  const auto isAwaited = [](const PlacedAssay& placed) { return static_cast<bool>(placed.stage->awaited); };
  if (columns_.empty() || (needsTracks && subject.tracked && !subject.lineage) ||
      std::ranges::any_of(subject.trackAssays, isAwaited))
    return;
  tracks_ = needsTracks ? tracksOf(lane.engine(), plan, input) : std::make_shared<const Table>();
  key_ = measurer_.key();
  for (const PlacedAssay& placed : subject.trackAssays) key_ = keyOf(key_, placed.stage->key);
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
