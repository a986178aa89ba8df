#pragma once

#include "core/methods/learning/example.hpp"
#include "core/methods/learning/model.hpp"

namespace cellreel {

constexpr int fewestTaughtCells = 3;
/// Of all examples together, in the frames and at the working scale.
constexpr double mostTaughtPixels = 200e6;

struct Lesson {
  /// The model that teaching started from, unless `improved`.
  Model model;
  bool improved = false;
  int drawnCells = 0;
  int heldOutCells = 0;
  /// Those of `Example::carried` that it learned from.
  int carriedCells = 0;
  /// On the held-out cells: the mean intersection over union with the cells found. A false cell counts as a 0.
  double scoreBefore = 0;
  double scoreAfter = 0;

  /// A sentence or two for the user.
  std::string report() const;
};

/// Teaches on most of the drawn cells and checks on the others. If that helped, it goes on with all, and with
/// the carried ones. Throws an InputError if there are too few cells. `report` gets the share that is done.
Lesson teach(Worker& worker, const Model& start, const std::vector<Example>& examples,
             const std::function<void(double)>& report);

/// Throws an InputError if examples of so many pixels are too much.
void requireTeachable(double pixels);

}  // namespace cellreel
