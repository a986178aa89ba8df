#include "core/stages/gating.hpp"

#include <fmt/format.h>

#include "core/compute/ops/measure_ops.hpp"
#include "core/compute/ops/spot_ops.hpp"
#include "core/methods/measuring/cell_shape.hpp"
#include "core/methods/measuring/shapes.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

Gate gateOf(const Arguments& given) {
  const auto side = [&](const std::string& axis) {
    return Gate::Side{given.is(axis, "none") ? "" : given.text(axis), given.numberOr(axis + "_min", -HUGE_VAL),
                      given.numberOr(axis + "_max", HUGE_VAL)};
  };
  return {side("x"), side("y"), parsePolygon(given.text("polygon")).value_or(std::vector<Point>())};
}

std::vector<std::string> gatedColumns(const Arguments& given) {
  const Gate gate = gateOf(given);
  std::vector<std::string> columns{gate.x.column, gate.y.column};
  std::erase(columns, "");
  return columns;
}

Frame withoutLabels(Worker& worker, const Frame& labels, const std::set<u32>& dropped) {
  if (dropped.empty()) return labels;
  const op::Cells cells = worker.run(op::IndexCells{labels});
  std::vector<u32> byRank;
  for (const op::ShapeSums& cell : shapesOf(worker, cells))
    byRank.push_back(dropped.contains(cell.label) ? 0 : cell.label);
  return worker.run(op::Relabel{cells, worker.uploadTable(byRank)});
}

Frame applyGate(const StageRun& run) {
  const Table& cells = run.measures;
  if (cells.columns.empty()) return run.input();
  const Gate gate = gateOf(run.arguments);
  const bool keepsInside = run.arguments.is("keep", "inside");
  std::set<u32> dropped;
  // With one column, it serves the side that has it, and the other does not matter.
  const std::vector<bool> inside =
      gate.select(cells.column(cells.columns[1].name), cells.column(cells.columns.back().name));
  for (std::size_t row = 0; row < cells.rowCount(); ++row)
    if (inside[row] != keepsInside) dropped.insert(static_cast<u32>(cells.at(row, 0)));
  return withoutLabels(run.worker, run.input(), dropped);
}

std::string objectionToGate(const Arguments& given) {
  const Gate gate = gateOf(given);
  for (const auto& [axis, side] : {std::pair{"x", gate.x}, {"y", gate.y}}) {
    if (side.least > side.most) return fmt::format("Its {0}_min must not exceed its {0}_max.", axis);
    const bool limited = std::isfinite(side.least) || std::isfinite(side.most) || !gate.polygon.empty();
    if (limited && side.column.empty()) return fmt::format("It has limits, so its {} must name a column.", axis);
  }
  return {};
}

Frame droppedByTheGate(const StageRun& run) {
  return run(op::KeepWhere{run.named.at("all"), run.named.at("kept"), false});
}

Frame dropParts(const StageRun& run) {
  std::set<u32> dropped;
  for (const op::ShapeSums& cell : shapesOf(run.worker, run(op::IndexCells{droppedByTheGate(run)})))
    if (cell.area > 0) dropped.insert(cell.label);
  return withoutLabels(run.worker, run.input(), dropped);
}

Frame dropContents(const StageRun& run) {
  std::vector<u32> labels;
  std::vector<op::Pixel> middles;
  for (const op::ShapeSums& object : shapesOf(run.worker, run(op::IndexCells{run.input()}))) {
    if (object.area == 0) continue;
    labels.push_back(object.label);
    middles.push_back(pixelNear(Ellipse(object).centre));
  }
  if (labels.empty()) return run.input();
  const std::vector<float> under = run.worker.readTable<float>(run(op::ReadPixels{droppedByTheGate(run), middles}));
  std::set<u32> dropped;
  for (std::size_t index = 0; index < labels.size(); ++index)
    if (under[index] != 0) dropped.insert(labels[index]);
  return withoutLabels(run.worker, run.input(), dropped);
}

}  // namespace

Arguments argumentsOf(const Gate& gate, bool keepsInside) {
  Arguments arguments = findStageType(gateType)->defaults();
  for (const auto& [axis, side] : {std::pair{std::string("x"), gate.x}, {"y", gate.y}}) {
    if (!side.column.empty()) arguments.values[axis] = side.column;
    if (std::isfinite(side.least)) arguments.values[axis + "_min"] = side.least;
    if (std::isfinite(side.most)) arguments.values[axis + "_max"] = side.most;
  }
  if (!gate.polygon.empty()) arguments.values["polygon"] = textOf(gate.polygon);
  arguments.values["keep"] = keepsInside ? "inside" : "outside";
  return arguments;
}

const StageType& gatingOfParts() {
  static const StageType type = unlistedStep("gating of parts", dropParts);
  return type;
}

const StageType& gatingOfContents() {
  static const StageType type = unlistedStep("gating of contents", dropContents);
  return type;
}

std::vector<StageType> gatingStages() {
  const auto limit = [](const char* name, const char* help) {
    return Parameter::number(name, "any", -anyGrey, anyGrey, Unit::None, help);
  };
  return {{.name = std::string(gateType),
           .title = "Gate",
           .family = "Cells",
           .help = "Keeps or drops cells by any of their measures. Draw one on a plot under Results > Explore.",
           .definition =
               "A cell is inside if its values lie within the limits, which are included, and within the polygon. One "
               "with a blank value is outside. The columns are those of the input's table at this point of the recipe, "
               "in its units, and those of its tracks. Each frame is judged alone. Cells keep their numbers. A dropped "
               "cell takes with it the other parts that share its number, and the spots in it.",
           .accepts = {Kind::Labels},
           .output = PixelType::U32,
           .parameters = {Parameter::column("x", "The first measure."), limit("x_min", "Its lowest value."),
                          limit("x_max", "Its highest value."), Parameter::column("y", "The second measure."),
                          limit("y_min", "Its lowest value."), limit("y_max", "Its highest value."),
                          Parameter::polygon("polygon", "Pairs of the two measures."),
                          Parameter::choice("keep", {"inside", "outside"}, "Which cells stay.")},
           .run = applyGate,
           .scratch = {.bytesPerPixel = 24},
           .objection = objectionToGate,
           .role = Role::Gates,
           .ports = {.columns = gatedColumns},
           .volumes = {OnVolumes::Whole}}};
}

}  // namespace cellreel::stages
