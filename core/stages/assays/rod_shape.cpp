#include "core/methods/measuring/rod_size.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

ColumnLists rodColumns(const AssaySetting& setting) {
  const Lengths& lengths = setting.lengths;
  return {.cells = {lengths.length("length", "length").ofWholeCells().asUsual(),
                    lengths.length("width", "width").ofWholeCells().asUsual()},
          .frame = {lengths.length("mean_length", "mean length"), lengths.length("mean_width", "mean width")}};
}

void measureRods(const AssayRun& run, const std::vector<MeasuredChannel>& /*channels*/, Columns& columns) {
  const std::string& unit = run.lengths.unit;
  const std::vector<double> areas = columns.ofCells("area_" + run.lengths.areaUnit());
  const std::vector<double> axes = columns.ofCells("major_axis_" + unit);
  columns.fillSeveral({ColumnFill({"length_" + unit, "width_" + unit}, [&](int rank) {
    const RodSize rod(areas[rank - 1], axes[rank - 1]);
    return std::array{rod.length, rod.width};
  })});
  for (const std::string& name : {"length_" + unit, "width_" + unit})
    columns.frame["mean_" + name] = columns.meanOf(name);
}

}  // namespace

std::vector<StageType> rodStages() {
  return {
      {.name = "rod_shape",
       .title = "Rod shape",
       .family = "Assays",
       .help = "Gives the length and the width of bacteria and other rods.",
       .definition =
           "The labels pass unchanged. They are those of the straight rod with round ends that has the cell's area and "
           "major axis. A filament that bends by a right angle comes out about a tenth too short.",
       .accepts = {Kind::Labels},
       .output = PixelType::U32,
       .assays = {{.columns = rodColumns, .measure = measureRods}}}};
}

}  // namespace cellreel::stages
