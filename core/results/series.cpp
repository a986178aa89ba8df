#include "core/results/series.hpp"

namespace cellreel {

Table seriesOf(const std::vector<std::shared_ptr<const BoundStage>>& stages, int firstFrame, int lastFrame) {
  Table table{{"frame"}, {}};
  for (const auto& stage : stages)
    for (const auto& [name, values] : stage->findings.series) table.columns.emplace_back(stage->id + "." + name);
  for (int frame = firstFrame; frame <= lastFrame; ++frame) {
    table.values.push_back(frame);
    for (const auto& stage : stages)
      for (const auto& [name, values] : stage->findings.series) table.values.push_back(values.at(frame));
  }
  return table;
}

}  // namespace cellreel
