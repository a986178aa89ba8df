#pragma once

#include "core/compute/worker.hpp"

namespace cellreel {

/// The grey values of a movie: its dark level, the noise there, and how far its bright parts lie above.
struct Exposure {
  double background = 0;
  double noise = 0;
  double span = 0;

  /// The medians over some frames.
  static Exposure of(Worker& worker, const std::vector<int>& frames, const std::function<Frame(int)>& frameAt);
};

/// Takes one movie's grey values to those of another.
struct GreyScaling {
  /// It changes nothing unless the camera's settings differ. Fewer, dimmer or denser cells are for the model to see.
  static GreyScaling between(const Exposure& from, const Exposure& to);

  bool changesValues() const { return gain != 1; }
  Frame apply(Worker& worker, const Frame& frame) const;

  double gain = 1;
  double offset = 0;
};

}  // namespace cellreel
