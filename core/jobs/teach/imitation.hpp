#pragma once

#include "core/engine/binding.hpp"
#include "core/methods/learning/teacher.hpp"

// Teaching the network of `find_cells` to give the labels that another, slower recipe gives.
namespace cellreel {

/// How many frames it learns from.
constexpr int imitatedFrames = 6;

/// The middle of the `index`th of `count` equal parts of `length`.
constexpr int spreadOver(int length, int index, int count) {
  return static_cast<int>(i64{length} * (2 * index + 1) / (i64{2} * count));
}

/// The recipe's labels in these frames, each with the unfiltered channel that they were made from, as the recipe
/// `cells` would see it. Throws an InputError unless it gives labels.
std::vector<Example> examplesLike(Lane& lane, const Source& source, const Recipe& recipe, const std::set<int>& frames,
                                  const Progress& progress);

/// Teaches the built-in model to stand in for one stage, which makes labels from grey frames.
Lesson imitateStage(Lane& lane, const Source& source, const Recipe& recipe, int stage, const Progress& progress);

/// Puts the network in a stage's place. It keeps the id, so that what reads or measures it still does.
void replaceByNetwork(Stage& stage, const std::string& model);

}  // namespace cellreel
