#pragma once

#include "core/methods/unmixing/spectra.hpp"
#include "core/stages/parameter.hpp"

namespace cellreel::stages {

/// What the stage `unmix` finds.
struct Unmixing {
  Spectra spectra;
  std::vector<std::vector<double>> separation;
  std::vector<std::vector<double>> residues;
  /// See `Mixtures::unexplainedBy`.
  double unexplained = 0;
};

/// Sets that stage's values to these spectra.
void setSpectra(Arguments& arguments, const Spectra& spectra);

}  // namespace cellreel::stages
