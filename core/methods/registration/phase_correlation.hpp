#pragma once

#include <complex>

#include "core/methods/registration/transform.hpp"

namespace cellreel {

/// The Fourier transform of a small float frame, faded toward its edges. It is taken on the CPU for either backend.
struct Spectrum {
  Spectrum(Worker& worker, const Frame& frame);
  /// The right half mirrors the left, and is left out.
  int columns() const { return size.width / 2 + 1; }

  Size size;
  /// Column by column.
  std::vector<std::complex<float>> values;
};

/// How far the content of `moving` lies from that of `reference`, whichever has the inverted contrast.
Point correlatePhases(const Spectrum& reference, const Spectrum& moving);

}  // namespace cellreel
