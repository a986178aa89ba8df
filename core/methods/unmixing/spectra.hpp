#pragma once

#include <map>
#include <span>
#include <vector>

namespace cellreel {

/// How dyes mix into channels.
struct Spectra {
  /// For each dye, its brightness in each channel.
  std::vector<std::vector<double>> dyes;
  /// For each channel, its level without any dye.
  std::vector<double> background;

  int dyeCount() const { return static_cast<int>(dyes.size()); }
  int channelCount() const { return static_cast<int>(background.size()); }
  /// For each dye, the weights of the channels that give its amount, by least squares. Throws an InputError if the
  /// dyes cannot be told apart.
  std::vector<std::vector<double>> separation() const;
  /// For each channel, the weights of the channels that give what the dyes leave unexplained in it.
  std::vector<std::vector<double>> residues() const;
  /// By channel, the dye that it is there to show. The dyes that keep most to one channel choose first.
  std::map<int, int> dyesOfChannels() const;
};

/// Throws an InputError if there are more dyes than channels.
void requireEnoughChannels(int dyes, int channels);
/// Scaled to a peak of 1, so that a dye's amount is its grey level in its brightest channel, and rounded to be read.
std::vector<double> withPeakOfOne(std::span<const double> spectrum);

}  // namespace cellreel
