#include "core/formats/volumes.hpp"

#include <fmt/format.h>

#include "core/compute/ops/volume_ops.hpp"

namespace cellreel {
namespace {

/// 0 for a plane that is missing or damaged; the work that needs it will say so.
double detailOf(const Movie& movie, Plane plane, const Frame& pixels) {
  if (!movie.has(plane)) return 0;
  try {
    movie.read(plane, pixels);
  } catch (const InputError&) {
    return 0;
  }
  double detail = 0;
  for (int row = 0; row < op::MeasureDetail::rows; ++row)
    detail += op::detailAlong(pixels.floats(), row * pixels.height() / op::MeasureDetail::rows);
  return greater(detail, 1e-30);
}

}  // namespace

int tellingSliceOf(const Movie& movie) {
  constexpr int mostSlices = 12;
  constexpr int mostChannels = 3;
  const MovieInfo& info = movie.info();
  if (info.slices == 1) return 0;
  if (info.usualSlice) return *info.usualSlice;
  const int count = lesser(info.slices, mostSlices);
  const auto sliceAt = [&](int sample) { return (2 * sample + 1) * info.slices / (2 * count); };
  const Frame pixels = Frame::onHost(info.size, loadedType(info.sampleType));
  std::vector<double> shares(count);
  for (int channel = 0; channel < lesser(info.channels, mostChannels); ++channel) {
    std::vector<double> details(count);
    for (int sample = 0; sample < count; ++sample)
      details[sample] = detailOf(movie, {0, channel, sliceAt(sample)}, pixels);
    const double most = std::ranges::max(details);
    for (int sample = 0; most > 0 && sample < count; ++sample) shares[sample] += details[sample] / most;
  }
  return sliceAt(static_cast<int>(std::ranges::max_element(shares) - shares.begin()));
}

void requireWithinLimits(Size volume) {
  // A run has 19 bits for its row, and a voxel's index 31. Floods add a row to each slice.
  constexpr i64 mostRows = 520'000;
  constexpr i64 mostVoxels = 1'200'000'000;
  constexpr int mostSlices = 4096;
  const i64 rows = i64{volume.height} * volume.depth;
  if (volume.depth > mostSlices || rows > mostRows || rows * volume.width > mostVoxels)
    throw InputError(fmt::format(
        "The volume has {} × {} × {} voxels. It may have {} slices, {} rows in all of them, and {} million voxels.",
        volume.width, volume.height, volume.depth, mostSlices, mostRows, mostVoxels / 1'000'000));
}

void requireZStep(const Calibration& calibration) {
  const std::optional<double> step = calibration.zStepInPixels();
  if (!step && calibration.zStepUm)
    throw InputError("The volume has a z step but no pixel size. Give it in the Movie panel, or with --pixel-size.");
  if (!step)
    throw InputError(
        "The volume has no z step, so its shapes are not known. Give the distance between slices in the Movie panel, "
        "or with --z-step.");
  if (*step < leastZStep || *step > greatestZStep)
    throw InputError(fmt::format("The z step is {:.3g} pixels, and must be {} to {}. Check it and the pixel size.",
                                 *step, leastZStep, greatestZStep));
}

}  // namespace cellreel
