#include "core/methods/measuring/usual_measures.hpp"

#include "core/methods/measuring/shapes.hpp"

namespace cellreel {

// The worker gets its work in two lots. The shapes come first, since they give the host most to do during the second.
void takeUsualMeasures(Worker& worker, const Scene& scene, const Lengths& lengths, std::vector<ChannelSurvey>& surveys,
                       Columns& columns) {
  const ShapeMeasures shapes(worker, scene.cells);
  worker.finish();

  OutlineMeasures outlines(worker, scene, shapes, lengths);
  std::vector<IntensityMeasures> channels;
  channels.reserve(surveys.size());
  for (ChannelSurvey& survey : surveys) channels.emplace_back(worker, scene.cells, survey);
  for (ChannelSurvey& survey : surveys) survey.result();
  columns.addCells(scene.cells.count, {shapes.ofCells(lengths)});
  worker.finish();

  std::vector fills{outlines.ofCells()};
  for (const IntensityMeasures& channel : channels)
    fills.insert(fills.end(), {channel.fromSums(), channel.fromSpreads()});
  columns.fillSeveral(fills);
  columns.frame["count"] = scene.cells.count;
  columns.frame["mean_area_" + lengths.areaUnit()] = columns.meanOf("area_" + lengths.areaUnit());
  for (const IntensityMeasures& channel : channels) channel.fillFrame(columns);
  for (std::size_t later = 1; later < channels.size() && channels[later].isPaired(); ++later)
    for (std::size_t earlier = 0; earlier < later; ++earlier)
      channels[earlier].fillColocalisation(channels[later], columns);
}

}  // namespace cellreel
