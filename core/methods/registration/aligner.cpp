#include "core/methods/registration/aligner.hpp"

#include <algorithm>
#include <numeric>

#include "core/compute/blur.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/pixel_ops.hpp"

namespace cellreel {
namespace {

Transform toLevel(int level) {
  const double scale = std::exp2(-level);
  return {scale, 0, (scale - 1) / 2, 0, scale, (scale - 1) / 2};
}

Transform fromLevel(int level) {
  return toLevel(-level);
}

}  // namespace

Aligner::Aligner(Worker& worker, AlignmentSettings settings)
    : worker_(worker),
      settings_(settings),
      centre_(Transform::shift(settings.left, settings.top)(centreOf(settings.region))) {
  // Any coarser, and cells would blur away.
  constexpr int longestCoarseSide = 256;
  const auto [shorter, longer] = std::minmax(settings.region.width, settings.region.height);
  while (longer >> coarsest_ > longestCoarseSide && shorter >> coarsest_ >= 4 * smallestSide) ++coarsest_;
}

Aligner::Pyramid Aligner::prepare(const Frame& frame) const {
  // The lamp does not drift with the sample, and would hold the frames in place.
  const double lightSigma = greater(8.0, std::sqrt(static_cast<double>(frame.size().pixels())) / 24);
  Frame level = worker_.run(op::Combine{frame, wideBlur(worker_, frame, lightSigma)});
  Pyramid pyramid;
  for (int index = 0; index <= coarsest_; ++index) {
    if (index > 0) level = worker_.run(op::Shrink{level, 2});
    level = pyramid.levels.emplace_back(gaussianBlur(worker_, level, index == 0 ? 1 : 0.7));
  }
  const Histogram histogram = histogramOf(worker_, pyramid.levels[coarsest_ / 2]);
  const double low = histogram.quantile(0.001);
  const double span = histogram.quantile(0.999) - low;
  for (const Frame& image : pyramid.levels)
    pyramid.binned.push_back({image.view<const float>(), static_cast<float>(low),
                              static_cast<float>(span > 0 ? (op::similarityBins - 1) / span : 0)});
  return pyramid;
}

Aligner::Pair Aligner::pairAt(int level, const Pyramid& reference, const Pyramid& moving) const {
  const auto area = static_cast<double>(settings_.region.pixels());
  const double samples = clamped(area / std::exp2(2 * level), 16384.0, level == 0 ? 262144.0 : 65536.0);
  const double spacing = std::sqrt(area / samples);
  const Size grid{static_cast<int>(std::ceil(settings_.region.width / spacing)),
                  static_cast<int>(std::ceil(settings_.region.height / spacing))};
  const Transform gridToFrame{.xx = (settings_.region.width - 1.0) / grid.width,
                              .x0 = 1.0 * settings_.left,
                              .yy = (settings_.region.height - 1.0) / grid.height,
                              .y0 = 1.0 * settings_.top};
  return {level, worker_.run(op::SampleReference{reference.binned[level], grid, (toLevel(level) * gridToFrame).map()}),
          moving.binned[level]};
}

std::vector<double> Aligner::rate(const Pair& pair, const std::vector<Transform>& trials) const {
  std::vector<op::PixelMap> maps(trials.size());
  std::ranges::transform(trials, maps.begin(), [&](const Transform& trial) {
    return (toLevel(pair.level) * trial * fromLevel(pair.level)).map();
  });
  return worker_.readTable<double>(
      worker_.run(op::Similarities{{pair.samples, pair.moving, worker_.uploadTable(maps)}}));
}

Transform Aligner::correlate(int level, const Pyramid& reference, const Pyramid& moving, const Transform& guess) const {
  constexpr int longestSide = 512;
  const Size size{lesser(longestSide, settings_.region.width >> level),
                  lesser(longestSide, settings_.region.height >> level)};
  const Point middle = toLevel(level)(centre_);
  const Transform crop =
      Transform::shift(std::round(middle.x - centreOf(size).x), std::round(middle.y - centreOf(size).y));
  const auto spectrumOf = [&](const Pyramid& pyramid, const Transform& place) {
    return Spectrum(worker_, worker_.run(op::Warp{pyramid.levels[level], place.map(), size}));
  };
  if (!reference.spectra.contains(level)) reference.spectra.emplace(level, spectrumOf(reference, crop));
  const Point shift = correlatePhases(reference.spectra.at(level),
                                      spectrumOf(moving, toLevel(level) * guess * fromLevel(level) * crop));
  return guess * Transform::shift(std::ldexp(shift.x, level), std::ldexp(shift.y, level));
}

/// Each axis moves the region's pixels by about `pixels`, and hardly interferes with the others.
Transform Aligner::nudge(int axis, double pixels) const {
  if (axis < 2) return Transform::shift(axis == 0 ? pixels : 0, axis == 1 ? pixels : 0);
  const double spreadX = settings_.region.width / std::sqrt(12);
  const double spreadY = settings_.region.height / std::sqrt(12);
  if (settings_.model == AlignmentModel::Rigid)
    return Transform::turn(pixels / std::hypot(spreadX, spreadY)).about(centre_);
  constexpr std::array entries{&Transform::xx, &Transform::xy, &Transform::yx, &Transform::yy};
  Transform stretch;
  stretch.*entries.at(axis - 2) += pixels / (axis % 2 == 0 ? spreadX : spreadY);
  return stretch.about(centre_);
}

Transform Aligner::bestStart(const Pair& pair, const std::vector<Transform>& guesses) const {
  const int turns = settings_.model == AlignmentModel::Translation ? 0 : 6;
  constexpr double turnStep = 2 * Pose::radiansPerDegree;
  std::vector<Transform> trials;
  for (const Transform& guess : guesses)
    for (int turn = -turns; turn <= turns; ++turn)
      trials.push_back(guess * Transform::turn(turn * turnStep).about(centre_));
  const auto ratings = rate(pair, trials);
  return trials[std::ranges::max_element(ratings) - ratings.begin()];
}

/// Rates a step to either side along every axis in one batch, and moves to the top of each axis's parabola.
Transform Aligner::climb(const Pair& pair, Transform transform) const {
  constexpr std::array axesOfModel{2, 3, 6};
  const int axes = axesOfModel.at(static_cast<std::size_t>(settings_.model));
  const double pixel = std::exp2(pair.level);
  const double closeEnough = pair.level == 0 ? 0.005 : 0.1 * pixel;
  double step = pair.level == coarsest_ ? 2 * pixel : 0.5 * pixel;
  double lastRating = 0;
  for (int round = 0; round < (pair.level == coarsest_ ? 40 : 12); ++round) {
    std::vector<Transform> trials{transform};
    for (int axis = 0; axis < axes; ++axis)
      trials.insert(trials.end(), {transform * nudge(axis, -step), transform * nudge(axis, step)});
    const auto ratings = rate(pair, trials);
    double longest = 0;
    for (int axis = 0; axis < axes; ++axis) {
      const double rise = ratings[2 * axis + 2] - ratings[2 * axis + 1];
      const double bend = 2 * ratings[0] - ratings[2 * axis + 2] - ratings[2 * axis + 1];
      const double move = rise == 0 ? 0 : step * rise / greater(2 * bend, std::abs(rise));
      transform = transform * nudge(axis, move);
      longest = greater(longest, std::abs(move));
    }
    const bool fine = step <= 0.5 * pixel;
    if (fine && longest < closeEnough) break;
    const bool overshot = std::exchange(lastRating, ratings[0]) > ratings[0] && longest > step / 4;
    if (overshot || (!fine && longest < step / 4)) step /= 2;
  }
  return transform;
}

double Aligner::likenessOf(const Pyramid& reference, const Pyramid& moving, const Transform& transform) const {
  return rate(pairAt(coarsest_, reference, moving), {transform}).front() - 1;
}

bool Aligner::standsOut(const Pair& pair, const Transform& transform) const {
  constexpr double leastLead = 1.5;
  const double away = lesser(settings_.region.width, settings_.region.height) / 8.0;
  const auto ratings = rate(pair, {transform, transform * nudge(0, away), transform * nudge(0, -away),
                                   transform * nudge(1, away), transform * nudge(1, -away)});
  const double elsewhere = std::accumulate(ratings.begin() + 1, ratings.end(), 0.0) / 4;
  return ratings[0] - 1 > leastLead * (elsewhere - 1) + 1e-6;
}

std::optional<Transform> Aligner::align(const Pyramid& reference, const Pyramid& moving, const Transform& guess) const {
  const Pair coarse = pairAt(coarsest_, reference, moving);
  Transform found = bestStart(coarse, {guess, correlate(coarsest_, reference, moving, guess)});
  if (settings_.byPhaseAlone)
    found = correlate(0, reference, moving, correlate(coarsest_, reference, moving, found));
  else
    found = climb(coarse, found);
  if (!standsOut(coarse, found)) return {};
  for (int level = coarsest_ - 1; level >= 0 && !settings_.byPhaseAlone; --level)
    found = climb(pairAt(level, reference, moving), found);
  return found;
}

}  // namespace cellreel
