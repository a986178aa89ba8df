#include "core/methods/learning/examination.hpp"

#include <algorithm>

#include "core/methods/learning/diameter.hpp"

namespace cellreel {

/// How the cells found in one example match the drawn ones.
struct Examination::Overlaps {
  Overlaps(const Frame& found, const Example& example) {
    std::map<u32, double> foundAreas;
    std::map<u32, double> drawnAreas;
    std::map<u32, double> onBackground;
    std::map<std::pair<u32, u32>, double> shared;
    for (std::size_t pixel = 0; pixel < found.size().pixels(); ++pixel) {
      const u32 own = found.data<u32>()[pixel];
      const u32 drawn = example.labels.data<u32>()[pixel];
      if (drawn != 0) ++drawnAreas[drawn];
      if (own == 0) continue;
      ++foundAreas[own];
      if (drawn != 0)
        ++shared[{drawn, own}];
      else if (!example.partial || (example.wrong && example.wrong.data<u8>()[pixel] != 0))
        ++onBackground[own];
    }
    for (const auto& [label, area] : drawnAreas) best[label] = 0;
    for (const auto& [pair, pixels] : shared)
      best[pair.first] =
          greater(best[pair.first], pixels / (drawnAreas[pair.first] + foundAreas[pair.second] - pixels));
    for (const auto& [label, pixels] : onBackground)
      if (pixels > foundAreas[label] / 2) ++falseCells;
  }

  /// For each drawn cell, its greatest intersection over union.
  std::map<u32, double> best;
  double falseCells = 0;
};

Examination::Examination(Worker& worker, const Model& start, const std::vector<Example>& examples)
    : worker_(worker), examples_(examples), heldOut_(examples.size()) {
  constexpr std::size_t mostExamined = 6;
  std::vector<std::size_t> withCells;
  for (std::size_t example = 0; example < examples.size(); ++example)
    if (std::ranges::max(examples[example].labels.values<u32>()) != 0) withCells.push_back(example);
  for (std::size_t place = 0; place < withCells.size(); place += 1 + (withCells.size() - 1) / mostExamined)
    examined_.push_back(withCells[place]);

  const auto estimate = commonSize(
      {chooseSize(worker, worker.upload(start.weights), pictureOf(examined_.front()), start.diameter)}, start.diameter);
  const std::vector<Overlaps> overlaps =
      overlapsWith(start.weights, estimate ? estimate->diameter : start.likelyDiameter());
  std::set<std::tuple<double, std::size_t, u32>> worstFirst;
  for (std::size_t place = 0; place < examined_.size(); ++place)
    for (const auto& [label, overlap] : overlaps[place].best) worstFirst.emplace(overlap, examined_[place], label);

  for (int rank = 0; const auto& [overlap, example, label] : worstFirst) {
    if (rank % 10 % 3 == 1) heldOut_[example].insert(label);
    ++rank;
  }
  scoreAtStart_ = scoreOf(overlaps);
}

CellPicture Examination::pictureOf(std::size_t example) const {
  CellPicture picture = examples_[example].picture;
  picture.cells = worker_.upload(picture.cells);
  if (picture.nuclei) picture.nuclei = worker_.upload(picture.nuclei);
  return picture;
}

std::vector<Examination::Overlaps> Examination::overlapsWith(const Frame& weights, double diameter) const {
  const Frame onBackend = worker_.upload(weights);
  std::vector<Overlaps> overlaps;
  overlaps.reserve(examined_.size());
  for (const std::size_t example : examined_)
    overlaps.emplace_back(worker_.download(findCells(worker_, onBackend, pictureOf(example), {diameter}).labels),
                          examples_[example]);
  return overlaps;
}

double Examination::scoreOf(const std::vector<Overlaps>& overlaps) const {
  double sum = 0;
  double cells = 0;
  for (std::size_t place = 0; place < examined_.size(); ++place) {
    const std::set<u32>& labels = heldOut_[examined_[place]];
    for (const u32 label : labels) sum += overlaps[place].best.at(label);
    // False cells count in the same share as the true ones that are held out.
    cells += static_cast<double>(labels.size()) *
             (1 + overlaps[place].falseCells / static_cast<double>(overlaps[place].best.size()));
  }
  return sum / cells;
}

double Examination::score(const Frame& weights, double diameter) const {
  return scoreOf(overlapsWith(weights, diameter));
}

}  // namespace cellreel
