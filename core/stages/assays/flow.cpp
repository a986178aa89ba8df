#include "core/compute/ops/pixel_ops.hpp"
#include "core/methods/flow/flow_summary.hpp"
#include "core/methods/flow/optical_flow.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

Parameter flowScaleParameter() {
  return Parameter::number("scale", 8.0, 3, 200, Unit::Pixels,
                           "The distance over which the motion is averaged. Raise it for noisy or sparse movies.")
      .called("finest motion");
}

op::ShiftField motionIn(const Frame& firstStep, const Arguments& given) {
  return {firstStep, OpticalFlow(given.number("scale")).spacing()};
}

Frame findMotion(const StageRun& run) {
  const OpticalFlow flow(run.arguments.number("scale"));
  const int first = run.frame + 1 < run.frameCount ? 1 : 0;
  return flow
      .seenBetween(run.worker, flow.prepare(run.worker, run.window[first]),
                   flow.prepare(run.worker, run.window[first + 1]))
      .values;
}

const StageType& findingOfMotion() {
  static const StageType step = [] {
    StageType type = unlistedStep("motion", findMotion);
    type.output = PixelType::F32;
    type.parameters = {flowScaleParameter()};
    type.window = [](const Arguments& /*given*/) { return TimeWindow{1, 1}; };
    type.scratch.bytesPerPixel = 32;
    return type;
  }();
  return step;
}

Frame showMotion(const StageRun& run) {
  using op::ShiftTrait;
  static const std::map<std::string, ShiftTrait> traits{
      {"vectors", ShiftTrait::Length},        {"speed", ShiftTrait::Length}, {"x", ShiftTrait::X}, {"y", ShiftTrait::Y},
      {"divergence", ShiftTrait::Divergence}, {"curl", ShiftTrait::Curl}};
  return run(op::ReadShifts{motionIn(run.input(), run.arguments), run.named.at(inputPort).size(),
                            traits.at(run.arguments.text("show"))});
}

/// In host memory, with at most so many shifts along a side.
op::ShiftField sampledMotion(Worker& worker, const op::ShiftField& field, Size size, int mostAlong) {
  const int spacing = greater(field.spacing, divideUp(greater(size.width, size.height), mostAlong));
  return {worker.download(worker.run(op::ChainShifts{field, {}, size, spacing}).values), spacing};
}

std::vector<Arrow> arrowsOfMotion(Worker& worker, const Arguments& given, const Frame& firstStep, Size size) {
  constexpr int mostAlong = 32;
  if (!given.is("show", "vectors")) return {};
  const op::ShiftField field = sampledMotion(worker, motionIn(firstStep, given), size, mostAlong);
  const op::ShiftView shifts = field.view();
  std::vector<Arrow> arrows;
  for (int y = 0; y < field.size().height; ++y)
    for (int x = 0; x < field.size().width; ++x)
      if (std::isfinite(shifts.grid(x, y).x))
        arrows.push_back({{shifts.placeOf(x), shifts.placeOf(y)}, {shifts.grid(x, y).x, shifts.grid(x, y).y}});
  return arrows;
}

ColumnLists flowColumns(const AssaySetting& setting) {
  return {.frame = {setting.lengths.speed("flow_speed", "flow speed").asUsual(),
                    Column("flow_order", "flow order").asUsual(),
                    setting.lengths.length("flow_correlation_length", "flow correlation length").asUsual(),
                    setting.lengths.speed("flow_x", "flow in x"), setting.lengths.speed("flow_y", "flow in y")}};
}

void leaveOutBeyond(Worker& worker, const Frame& mask, int spacing, std::vector<Point>& velocities) {
  const Frame small = worker.download(worker.run(op::Shrink{worker.run(op::Convert{mask, PixelType::U8}), spacing}));
  for (std::size_t index = 0; index < velocities.size(); ++index)
    if (small.values<u8>()[index] == 0) velocities[index] = {NAN, NAN};
}

void measureFlow(const AssayRun& run, const std::vector<MeasuredChannel>& /*channels*/, Columns& columns) {
  constexpr int mostAlong = 160;
  const MovieInfo& movie = run.source.info();
  const int first = lesser(run.frame, movie.frames - 2);
  if (first < 0 || !run.source.has(first) || !run.source.has(first + 1)) return;
  const double elapsed =
      run.lengths.timed ? movie.timeOf(first + 1).value_or(NAN) - movie.timeOf(first).value_or(NAN) : 1;
  const op::ShiftField field = sampledMotion(run.worker, motionIn(run.frames.at(firstStepPort), run.arguments),
                                             run.frames.at(inputPort).size(), mostAlong);
  std::vector<Point> velocities;
  velocities.reserve(field.size().pixels());
  for (const op::Shift shift : field.values.values<op::Shift>())
    velocities.push_back(run.lengths.of({shift.x, shift.y}) * (1 / elapsed));
  if (run.scene.included) leaveOutBeyond(run.worker, run.scene.included, field.spacing, velocities);
  if (run.frames.contains("within")) leaveOutBeyond(run.worker, run.frames.at("within"), field.spacing, velocities);

  const FlowSummary flow({velocities.data(), field.size()}, run.lengths.of(Point{1, 1} * field.spacing));
  const std::array values{flow.speed, flow.order, flow.correlationLength, flow.velocity.x, flow.velocity.y};
  for (std::size_t index = 0;
       const Column& column : flowColumns({run.id, run.arguments, run.findings, run.lengths}).frame)
    columns.frame[column.name] = values.at(index++);
}

}  // namespace

std::vector<StageType> flowStages() {
  return {{.name = "flow",
           .title = "Flow",
           .family = "Assays",
           .help = "Measures how a sheet or a tissue moves, without outlining any cell.",
           .definition =
               "The motion in pixels from this frame to the next; the last frame repeats the one before. It is Lucas "
               "and Kanade's optical flow, from coarse to fine. Places that show only noise, or that are dark in "
               "either frame, have no motion. `vectors` "
               "draws arrows over the movie, and gives the speed to exports and later stages. `y` counts downward, and "
               "`curl` clockwise. The stage can be measured: see [tissue flow](tissue.md#tissue-flow).",
           .accepts = {Kind::Grey},
           .output = PixelType::F32,
           .parameters = {flowScaleParameter(),
                          Parameter::choice("show", {"vectors", "speed", "x", "y", "divergence", "curl"},
                                            "What the result holds."),
                          Parameter::stage("within", "all", {Kind::Mask, Kind::Labels},
                                           "The table counts only these pixels, such as the sheet beside a wound.")
                              .called("measure within")},
           .run = showMotion,
           .assays = {{.reads = {firstStepPort, inputPort, "within"}, .columns = flowColumns, .measure = measureFlow}},
           .ports = {.firstStep = &findingOfMotion()},
           .display = {.arrows = arrowsOfMotion}}};
}

}  // namespace cellreel::stages
