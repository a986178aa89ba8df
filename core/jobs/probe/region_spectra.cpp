#include "core/jobs/probe/region_spectra.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/jobs/probe/traces.hpp"
#include "core/methods/unmixing/blind_unmixing.hpp"

namespace cellreel {

Spectra spectraOfRegions(RawFrames& frames, const std::vector<Shape>& shapes, int frame) {
  std::vector<RawFrame> channels;
  std::vector<Frame> planes;
  for (const int channel : frames.info().allChannels()) {
    planes.push_back(channels.emplace_back(frames.at(channel, frame)).values);
    if (!planes.back()) throw InputError("This frame lacks a channel. Go to another.");
  }
  Mixtures mixtures(frames.info().channels);
  mixtures.add(planes);
  Spectra spectra{{}, mixtures.darkest()};

  std::vector<std::string> names;
  for (const Shape& shape : shapes) {
    if (!shape.hasArea()) continue;
    std::vector<double> means(channels.size());
    std::ranges::transform(channels, means.begin(), meanOfShape(shape, frames));
    if (!std::isfinite(means.front()))
      throw InputError(fmt::format("The region '{}' holds no pixels of this frame.", shape.name));
    if (lowerCase(trimmed(shape.name)) == "background") {
      std::ranges::transform(means, spectra.background.begin(),
                             [](double mean) { return std::round(1000 * mean) / 1000; });
      continue;
    }
    spectra.dyes.push_back(means);
    names.push_back(shape.name);
  }
  if (spectra.dyes.empty()) throw InputError("First draw a region for each dye, on a cell that has only that dye.");
  for (std::size_t index = 0; std::vector<double> & dye : spectra.dyes) {
    std::ranges::transform(dye, spectra.background, dye.begin(), std::minus());
    if (std::ranges::max(dye) <= 0)
      throw InputError(fmt::format("The region '{}' is no brighter than the background.", names[index]));
    dye = withPeakOfOne(dye);
    ++index;
  }
  spectra.separation();
  return spectra;
}

}  // namespace cellreel
