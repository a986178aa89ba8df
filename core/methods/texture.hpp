#pragma once

#include "core/compute/histogram.hpp"
#include "core/compute/worker.hpp"

namespace cellreel {

/// The local root mean square of the band-pass from sigma `fine` to twice that, around each pixel as far as `reach`.
/// White noise of standard deviation `unit` reads 1.
Frame textureOf(Worker& worker, const Frame& frame, double fine, double reach, double unit = 1);

/// The levels of that texture in a frame, from tiles spread over it.
class TextureLevels {
 public:
  TextureLevels(Worker& worker, const Frame& frame, double fine);

  /// The standard deviation of the white noise that would give as much texture as the frame's noise does. It holds
  /// where compression, enlargement or a colour camera has smoothed the finest noise away, and needs no empty area.
  double noise(bool eightBits) const;
  /// The noise's standard deviation if it shows in full only between pixels 4 or 8 apart, and otherwise 0.
  double smoothedNoise() const;
  /// The 99th percentile, in the same unit.
  double strongest(double reach) const;

 private:
  /// The noise that pixels this far apart show, in the flattest places.
  double residueAt(int apart) const;

  Worker& worker_;
  double fine_;
  /// The tiles are reduced by this.
  int factor_;
  Frame tiles_;
  /// The mask of the pixels away from the seams; nothing if the tiles are the whole frame.
  Frame inner_;
  Histogram amounts_;
  /// The mask of the quarter with the least texture.
  Frame flattest_;
};

/// The width of a frame's lines and halos, which is the distance beyond which pixels cease to differ much more. It is 0
/// for a frame that is smooth at every scale up to 32 px.
double textureWidthOf(Worker& worker, const Frame& frame);

}  // namespace cellreel
