#include "core/methods/measuring/usual_measures.hpp"

#include "core/methods/measuring/shapes.hpp"

namespace cellreel {

// The worker gets its work in two lots, and during each the host does what it can with the results so far.
void takeUsualMeasures(Worker& worker, const Scene& scene, const Lengths& lengths, std::vector<ChannelSurvey>& surveys,
                       Columns& columns) {
  const ShapeMeasures shapes(worker, scene.cells);
  std::vector<IntensityMeasures> channels;
  channels.reserve(surveys.size());
  for (ChannelSurvey& survey : surveys) channels.emplace_back(worker, scene.cells, survey);
  columns.addCells(scene.cells.count);
  worker.finish();

  OutlineMeasures outlines(worker, scene, shapes);
  for (IntensityMeasures& channel : channels) channel.startSpreads();
  shapes.fill(lengths, columns);
  for (const IntensityMeasures& channel : channels) channel.fillFromSums(columns);
  worker.finish();

  outlines.fill(lengths, columns);
  for (const IntensityMeasures& channel : channels) channel.fillFromSpreads(columns);
  for (std::size_t later = 1; later < channels.size() && channels[later].isPaired(); ++later)
    for (std::size_t earlier = 0; earlier < later; ++earlier)
      channels[earlier].fillColocalisation(channels[later], columns);
}

}  // namespace cellreel
