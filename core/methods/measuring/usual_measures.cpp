#include "core/methods/measuring/usual_measures.hpp"

#include "core/methods/measuring/shapes.hpp"
#include "core/methods/measuring/solids.hpp"

namespace cellreel {

// The worker gets its work in two lots. The shapes come first, since they give the host most to do during the second.
std::vector<std::string> takeUsualMeasures(Worker& worker, const Scene& scene, const Lengths& lengths,
                                           std::vector<ChannelSurvey>& surveys, const Table* outlines,
                                           Columns& columns) {
  std::optional<ShapeMeasures> shapes;
  if (outlines == nullptr && !lengths.ofVolumes()) shapes.emplace(worker, scene.cells);
  worker.finish();

  std::optional<OutlineMeasures> traced;
  if (shapes) traced.emplace(worker, scene, *shapes, lengths);
  std::vector<IntensityMeasures> channels;
  channels.reserve(surveys.size());
  for (ChannelSurvey& survey : surveys) channels.emplace_back(worker, scene.cells, survey);
  std::vector<ColumnFill> places;
  if (outlines != nullptr)
    places.emplace_back(*outlines);
  else
    places = shapes ? std::vector{shapes->ofCells(lengths)} : measureSolids(worker, scene, lengths);
  columns.addCells(scene.cells.count, places);
  IntensityMeasures::findBackgrounds(channels, columns.cells());
  std::vector<ColumnFill> fills;
  for (std::size_t later = 1; later < channels.size() && channels[later].isPaired(); ++later)
    for (std::size_t earlier = 0; earlier < later; ++earlier)
      std::ranges::move(channels[earlier].colocalisationWith(channels[later]), std::back_inserter(fills));
  worker.finish();

  std::vector<std::string> names;
  for (const ColumnFill& fill : places) std::ranges::copy(fill.names, std::back_inserter(names));
  if (traced) std::ranges::copy(fills.emplace_back(traced->ofCells()).names, std::back_inserter(names));
  for (const IntensityMeasures& channel : channels) std::ranges::move(channel.ofCells(), std::back_inserter(fills));
  columns.fillSeveral(fills);
  columns.frame["count"] = scene.cells.count;
  columns.frame[lengths.size("mean_").name] = columns.meanOf(lengths.size().name);
  for (const IntensityMeasures& channel : channels) channel.fillFrame(columns);

  return names;
}

}  // namespace cellreel
