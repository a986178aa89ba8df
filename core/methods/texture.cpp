#include "core/methods/texture.hpp"

#include <array>
#include <numeric>

#include "core/compute/blur.hpp"
#include "core/compute/ops/level_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/compute/ops/spot_ops.hpp"
#include "core/compute/ops/warp_ops.hpp"
#include "core/methods/measuring/shapes.hpp"

namespace cellreel {
namespace {

constexpr int tileSide = 128;

Frame awayFromSeams(Worker& worker, Size size) {
  constexpr int seam = 14;
  const auto isInner = [](int place) { return place % tileSide >= seam && place % tileSide < tileSide - seam; };
  const Frame mask = worker.allocateForUpload(size, PixelType::U8);
  for (int y = 0; y < size.height; ++y)
    for (int x = 0; x < size.width; ++x) mask.view<u8>()(x, y) = isInner(x) && isInner(y) ? maskOn : 0;
  return worker.upload(mask);
}

}  // namespace

Frame textureOf(Worker& worker, const Frame& frame, double fine, double reach, double unit) {
  constexpr double bandShareOfWhiteNoise = 0.1892;
  constexpr double mostGain = 1e12;  // the band's square stays finite
  const auto gain = static_cast<float>(unit > 0 ? lesser(fine / (unit * bandShareOfWhiteNoise), mostGain) : 1);
  const Frame band =
      worker.run(op::Combine{gaussianBlur(worker, frame, fine), gaussianBlur(worker, frame, 2 * fine), gain});
  return worker.run(op::SquareRoot{gaussianBlur(worker, worker.run(op::Multiply{band, band}), reach)});
}

TextureLevels::TextureLevels(Worker& worker, const Frame& frame, double fine)
    : worker_(worker),
      fine_(fine),
      factor_(greater(1, static_cast<int>(std::lround(fine)))),
      tiles_(factor_ > 1 ? worker.run(op::Shrink{frame, factor_}) : frame) {
  constexpr int mostAcross = 5;
  const Size grid{lesser(mostAcross, tiles_.width() / tileSide), lesser(mostAcross, tiles_.height() / tileSide)};
  if (grid.pixels() > 0 && tiles_.size().pixels() > Size{1024, 512}.pixels()) {
    tiles_ = worker.run(op::GatherTiles{tiles_, tileSide, grid});
    inner_ = awayFromSeams(worker, tiles_.size());
  }
  const Frame texture = textureOf(worker, tiles_, 1, 4);
  amounts_ = histogramOf(worker, texture, inner_);
  const Frame quarter = worker.uploadTable<double>({amounts_.quantile(0.25) + amounts_.scale.step});
  flattest_ = keptWithin(worker, worker.run(op::Cut{texture, quarter, true}), inner_);
}

double TextureLevels::residueAt(int apart) const {
  constexpr double meanOfHalfNormal = 0.7979;
  return histogramOf(worker_, worker_.run(op::NoiseResidue{tiles_, apart}), flattest_).mean() / meanOfHalfNormal;
}

double TextureLevels::smoothedNoise() const {
  // Smoothed noise levels off with the distance, and the texture of cells goes on rising.
  const double at4 = residueAt(4);
  const double at8 = residueAt(8);
  return residueAt(1) < 0.5 * at4 && at8 < 1.6 * at4 ? greater(at4, at8) : 0;
}

double TextureLevels::strongest(double reach) const {
  return fine_ * histogramOf(worker_, textureOf(worker_, tiles_, 1, reach / factor_), inner_).quantile(0.99);
}

double TextureLevels::noise(bool eightBits) const {
  const double near = residueAt(1);
  const double far = residueAt(2);
  const bool roundedAway = eightBits && near * factor_ < 0.6;
  const double finest = lesser(far, 1.3 * near);

  // The flattest places are the measure, unless they vary so much that they must lie on cells.
  constexpr double mostShareOfLight = 0.016;
  constexpr double noiseOfJpegBlocks = 1.2;
  const bool white = near > 0.75 * far && !roundedAway;
  const double light = histogramOf(worker_, tiles_).quantile(0.5);
  const double most = white ? 1.5 * finest : greater(2 * finest, mostShareOfLight * light);
  const double least = greater(finest, roundedAway ? noiseOfJpegBlocks / factor_ : 0);
  return fine_ * greater(least, lesser(amounts_.quantile(0.04), most));
}

double textureWidthOf(Worker& worker, const Frame& frame) {
  // Each sample is three by three pixels, this far apart. Their bend is what `op::NoiseResidue` gives.
  const auto bendAt = [&](int apart) {
    constexpr u64 samples = 12'000;
    constexpr std::array weights{1, -2, 1, -2, 4, -2, 1, -2, 1};
    std::vector<op::Pixel> pixels;
    for (u64 sample = 1; sample <= samples; ++sample) {
      const auto x = static_cast<int>(mixBits(sample) % (frame.width() - 2 * apart));
      const auto y = static_cast<int>((mixBits(sample) >> 32U) % (frame.height() - 2 * apart));
      for (int tap = 0; tap < 9; ++tap) pixels.push_back({x + tap % 3 * apart, y + tap / 3 * apart});
    }
    const std::vector<float> values = worker.readTable<float>(worker.run(op::ReadPixels{frame, pixels}));
    double squares = 0;
    for (auto first = values.begin(); first != values.end(); first += weights.size())
      squares += std::pow(std::inner_product(weights.begin(), weights.end(), first, 0.0), 2);
    return std::sqrt(squares);
  };
  constexpr double levelShare = 0.6;
  double lastShare = 0;
  for (int apart = 4; apart <= 32 && 8 * apart <= lesser(frame.width(), frame.height()); apart *= 2) {
    const double share = bendAt(apart) / bendAt(2 * apart);
    if (share >= levelShare) return apart / std::exp2((share - levelShare) / (share - lastShare));
    lastShare = share;
  }
  return 0;
}

}  // namespace cellreel
