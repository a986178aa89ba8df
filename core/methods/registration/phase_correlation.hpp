#pragma once

#include <complex>

#include "core/methods/registration/transform.hpp"

namespace cellreel {

/// The Fourier transform of a small float frame, faded toward its edges. It is taken on the CPU for either backend.
struct Spectrum {
  Spectrum(Worker& worker, const Frame& frame);

  Size size;
  std::vector<std::complex<float>> values;
};

/// How far the content of `moving` lies from that of `reference`, whichever has the inverted contrast.
Point correlatePhases(const Spectrum& reference, Spectrum moving);

}  // namespace cellreel
