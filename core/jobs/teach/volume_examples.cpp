#include "core/jobs/teach/volume_examples.hpp"

#include <set>

#include "core/compute/slices.hpp"

namespace cellreel {
namespace {

/// By `Axis`.
std::array<std::set<int>, 3> sectionsWithLabels(const View<u32>& labels) {
  std::array<std::set<int>, 3> found;
  for (int row = 0; row < labels.size.rows(); ++row)
    for (int x = 0; x < labels.size.width; ++x) {
      if (labels(x, row) == 0) continue;
      found[0].insert(labels.size.sliceOfRow(row));
      found[1].insert(row % labels.size.height);
      found[2].insert(x);
    }
  return found;
}

}  // namespace

std::vector<Example> flatExamplesOf(Worker& worker, const Example& example) {
  const Size size = example.picture.cells.size();
  if (!size.isVolume()) return {example};
  constexpr std::size_t mostOfAnAxis = 8;
  // The file of labels need not know the z step.
  const Frame labels = Frame::onHost(size, PixelType::U32);
  std::memcpy(labels.data(), example.labels.data(), labels.bytes());
  const auto sections = sectionsWithLabels(labels.view<u32>());
  const std::set<int>& slices = sections[0];
  const bool areSolid =
      2 * std::ranges::count_if(slices, [&](int z) { return slices.contains(z + 1); }) > std::ssize(slices);
  const std::array volumes{worker.upload(example.picture.cells),
                           example.picture.nuclei ? worker.upload(example.picture.nuclei) : Frame(),
                           worker.upload(labels)};
  std::vector<Example> flat;
  for (int axis = 0; axis < (areSolid ? 3 : 1); ++axis) {
    const std::vector<int> all(sections.at(axis).begin(), sections.at(axis).end());
    const std::size_t count = areSolid ? lesser(mostOfAnAxis, all.size()) : all.size();
    for (std::size_t turn = 0; turn < count; ++turn) {
      const Section section{size, static_cast<Axis>(axis), all[(2 * turn + 1) * all.size() / (2 * count)]};
      const auto cut = [&](const Frame& volume) {
        return volume ? keptOnHost(worker, sectionOf(worker, volume, section)) : Frame();
      };
      flat.push_back({.picture = {cut(volumes[0]), cut(volumes[1])},
                      .labels = cut(volumes[2]),
                      .partial = example.partial,
                      .isSection = true});
    }
  }
  return flat;
}

Model modelToStartFrom(const std::vector<Example>& examples) {
  return loadModel(builtInModelNames().front(), std::ranges::any_of(examples, &Example::isSection));
}

}  // namespace cellreel
