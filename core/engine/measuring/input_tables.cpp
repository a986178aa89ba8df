#include "core/engine/measuring/input_tables.hpp"

#include "core/base/text.hpp"
#include "core/engine/measuring/background_rules.hpp"
#include "core/engine/pass.hpp"

namespace cellreel {
namespace {

bool needsAllChannels(const Plan& plan, const std::vector<std::string>& columns) {
  const Lengths lengths(plan.source().info());
  for (const auto& stage : plan.stages())
    for (const Assay& assay : stage->type->assays)
      if (assay.usesAllChannels)
        for (const Column& own : PlacedAssay{&assay, stage}.columns(lengths).cells)
          if (std::ranges::count(columns, own.name) > 0) return true;
  return false;
}

/// The earlier stages whose labels are parts of the same cells as the stage's.
std::vector<int> partsBefore(const Plan& plan, const BoundStage& stage) {
  std::vector<int> parts;
  for (int other = 0; stage.type->ports.parts && other < plan.stageCount(); ++other)
    if (plan.stages()[other]->numbering == stage.numbering) parts.push_back(other);
  return parts;
}

/// Links are judged only after the assays.
std::vector<Column> columnsForAssays(const Plan& plan, int stage) {
  Subject subject = plan.subjectOf(stage);
  subject.tracked = false;
  return emptyTablesOf(subject, plan.source().info()).cells.columns;
}

}  // namespace

std::vector<int> stagesMeasuredWith(const Plan& plan, int input) {
  std::vector<int> stages{input};
  for (const int stage : plan.measured())
    if (stage < plan.stageCount() && stage != input && plan.kindAt(stage) != Kind::Grey) stages.push_back(stage);
  return stages;
}

Measurer measurerOfColumns(Lane& lane, const Plan& plan, int input, const std::vector<std::string>& columns) {
  const bool all = needsAllChannels(plan, columns);
  const auto mayNeed = [&](const std::string& word) {
    return all || std::ranges::any_of(columns, [&](const std::string& column) {
             return (column + "_").find(word + "_") != std::string::npos;
           });
  };
  Measurer measurer(plan, stagesMeasuredWith(plan, input),
                    [&](const MeasuredPixels& pixels) { return mayNeed(pixels.name.of("")); });
  if (!mayNeed("median") && !mayNeed("sd")) measurer.skipSpreads();
  if (!measurer.pixels().empty())
    measurer.setBackgrounds(backgroundRulesOf(lane, plan, stagesMeasuredWith(plan, input)));
  return measurer;
}

Key offerTables(PlanBuilder& builder, BoundStage& stage) {
  const int input = stage.wiring.input;
  const std::vector<int> parts = partsBefore(builder.soFar(), stage);
  const Plan plan = builder.build(stage.type->ports.parts ? parts : std::vector{input});
  stage.columns = columnsForAssays(plan, input);
  for (const int part : parts) {
    const std::string& id = plan.stages()[part]->id;
    if (std::ranges::count(stage.type->ports.parts(stage.arguments), id) > 0) stage.parts.push_back(part);
    for (Column column : columnsForAssays(plan, part)) {
      column.name = id + "." + column.name;
      stage.columns.push_back(column);
    }
  }
  const Measurer measurer(plan, stagesMeasuredWith(plan, input));
  Key key = keyOf(measurer.key(), joined(namesOf(stage.columns)));
  for (const int node : measurer.allTargets()) key = keyOf(key, plan.nodes()[node].key);
  return key;
}

std::vector<Traces> tracesOf(Lane& lane, const Plan& plan, int input, const std::vector<std::string>& columns,
                             const std::string& task, const std::function<void(double)>& report) {
  const Measurer measurer = measurerOfColumns(lane, plan, input, columns);
  const int frames = plan.source().frameCount();
  std::vector<std::string> wanted = columns;
  wanted.emplace_back("label");
  std::vector<Traces> traces(columns.size());
  const auto add = [&](int frame, const Table& cells) {
    report(static_cast<double>(frame) / frames);
    for (std::size_t row = 0; row < cells.rowCount(); ++row) {
      const auto values = std::span(cells.values).subspan(row * wanted.size(), columns.size());
      if (!std::ranges::all_of(values, [](double value) { return std::isfinite(static_cast<float>(value)); })) continue;
      for (std::size_t column = 0; column < columns.size(); ++column) {
        Trace& trace = traces[column][static_cast<u32>(cells.at(row, columns.size()))];
        trace.frames.push_back(frame);
        trace.values.push_back(static_cast<float>(values[column]));
      }
    }
  };
  runPass(lane, {task, plan, measurer.allTargets(), framesIn({0, frames - 1}), Activity::Measuring},
          [&](Lane& own, int frame) -> Delivery {
            const Evaluation evaluation = own.evaluate(plan, measurer.targetsAt(frame), frame);
            const FrameTables tables = own.timed(
                Activity::Measuring, [&] { return measurer.measure(own.worker(), frame, evaluation.frames); });
            return [&, frame, cells = tables.front().cells.with(wanted)] { add(frame, cells); };
          });
  return traces;
}

Table cellTableOf(Lane& lane, const Plan& plan, int stage, int frame) {
  const std::vector<int> stages = stagesMeasuredWith(plan, stage);
  Measurer measurer(plan, stages);
  measurer.setBackgrounds(backgroundRulesOf(lane, plan, stages));
  return measurer.measure(lane, frame).front().cells;
}

}  // namespace cellreel
