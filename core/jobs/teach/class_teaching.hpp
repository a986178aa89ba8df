#pragma once

#include "core/engine/binding.hpp"
#include "core/jobs/teach/labelled_images.hpp"
#include "core/methods/classifying/classifier.hpp"

// Teaching the stages that classify.
namespace cellreel {

/// A stroke over pixels or cells of one class, in the movie's pixels. It overrules earlier examples under it.
struct ClassMark {
  std::string className;
  int frame = 0;
  std::vector<Point> points;
  /// Counts for pixels only.
  double radius = 0;
};

/// What `Classifier::Place` holds for a movie.
int placeNumberOf(const MovieInfo& movie);

/// The model of a stage that classifies, with one more mark. Throws an InputError if that marks nothing.
Classifier taughtWith(Lane& lane, const Source& source, const Recipe& recipe, int stage, const ClassMark& mark);
/// Each value of the labels is a class, with 0 last. With `partial`, 0 is none.
Classifier pixelClassifierFrom(Worker& worker, const LabelledImages& given);

/// Writes it into the user's own folder, under a name made from its checksum, and removes those of months ago.
Path keepClassifier(const Classifier& classifier);

}  // namespace cellreel
