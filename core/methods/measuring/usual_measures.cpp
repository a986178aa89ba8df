#include "core/methods/measuring/usual_measures.hpp"

#include "core/methods/measuring/shapes.hpp"

namespace cellreel {

// The worker gets its work in two lots, and during the second the host fills in the results of the first.
void takeUsualMeasures(Worker& worker, const Scene& scene, const Lengths& lengths, std::vector<ChannelSurvey>& surveys,
                       Columns& columns) {
  const ShapeMeasures shapes(worker, scene.cells);
  std::vector<IntensityMeasures> channels;
  channels.reserve(surveys.size());
  for (ChannelSurvey& survey : surveys) channels.emplace_back(worker, scene.cells, survey);
  worker.finish();

  OutlineMeasures outlines(worker, scene, shapes);
  for (IntensityMeasures& channel : channels) channel.startSpreads();
  std::vector fills{shapes.ofCells(lengths)};
  for (const IntensityMeasures& channel : channels) fills.push_back(channel.fromSums());
  columns.addCells(scene.cells.count, fills);
  shapes.fillFrame(lengths, columns);
  for (const IntensityMeasures& channel : channels) channel.fillFrame(columns);
  worker.finish();

  fills = {outlines.ofCells(lengths)};
  for (const IntensityMeasures& channel : channels) fills.push_back(channel.fromSpreads());
  columns.fillSeveral(fills);
  for (std::size_t later = 1; later < channels.size() && channels[later].isPaired(); ++later)
    for (std::size_t earlier = 0; earlier < later; ++earlier)
      channels[earlier].fillColocalisation(channels[later], columns);
}

}  // namespace cellreel
