#pragma once

#include "core/compute/frame.hpp"
#include "core/methods/unmixing/spectra.hpp"

namespace cellreel {

/// Pixels of a movie, with all their channels.
class Mixtures {
 public:
  explicit Mixtures(int channels) : channels_(channels) {}

  /// Takes an even sample of one frame, whose channels are in host memory. Saturated pixels are left out.
  void add(const std::vector<Frame>& channels);

  /// The mean of the darkest pixels.
  std::vector<double> darkest() const;
  /// The level from which the mixtures of so many dyes spread. It is 0 if all pixels hold about the same total.
  std::vector<double> background(int dyes) const;
  /// By vertex component analysis (Nascimento and Bioucas-Dias, 2005), which needs a pure place for each dye. With
  /// `smallestSimplex` it goes on to SISAL (Bioucas-Dias, 2009), which does not. Dyes are in the order of their
  /// channels. Throws an InputError if the pixels hold fewer dyes.
  Spectra findSpectra(int dyes, const std::vector<double>& background, bool smallestSimplex) const;
  /// The root mean square of what the spectra leave unexplained, over that of the values above the background.
  double unexplainedBy(const Spectra& spectra) const;

 private:
  int channels_;
  /// Pixel by pixel.
  std::vector<double> values_;
};

}  // namespace cellreel
