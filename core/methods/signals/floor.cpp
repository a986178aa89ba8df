#include "core/methods/signals/floor.hpp"

#include "core/base/statistics.hpp"
#include "core/methods/noise_model.hpp"

namespace cellreel {
namespace {

/// Lets a floor grow from the darkest blocks: each round fits those on it, and takes in all that then lie on it too.
class FloorFit {
 public:
  FloorFit(std::span<const op::BlockSample> blocks, Size size) : blocks_(blocks), grid_(size), weights_(blocks.size()) {
    // Slivers between cells are their rims, and not what lies behind them.
    for (std::size_t index = 0; index < blocks.size(); ++index)
      if (4 * blocks[index].pixels >= pixelsInABlock()) usable_.push_back(index);
  }

  std::optional<Floor> fit() {
    if (usable_.empty()) return {};
    const std::vector<double> means = listOf(usable_, [&](std::size_t index) { return blocks_[index].mean; });
    floor_.typical = median(means);
    floor_.bright = quantile(means, 0.9);
    floor_.field = SmoothField(quantile(means, 0.01));
    levels_ = floor_.field.atBlocks(grid_);
    std::ranges::copy_if(usable_, std::back_inserter(onFloor_), [&](std::size_t index) { return rise(index) <= 0; });
    measureSpread();
    // The darkest blocks lie below the floor's middle by about as much as its brightest lie above.
    takeUpTo(2 * reach);
    constexpr int mostRounds = 30;
    for (int round = 0, degree = 0; round < mostRounds; ++round) {
      const std::size_t before = onFloor_.size();
      floor_.field = {grid_, blocks_, weights_, degree};
      levels_ = floor_.field.atBlocks(grid_);
      measureSpread();
      takeUpTo(reach);
      const int earlier = std::exchange(degree, lesser(degree + 2, degreeFor(onFloor_.size())));
      if (degree <= earlier && 100 * onFloor_.size() <= 101 * before && 100 * before <= 103 * onFloor_.size()) break;
    }
    simplify();
    return described();
  }

 private:
  /// In spreads.
  static constexpr double reach = 2.5;

  static std::vector<double> listOf(const std::vector<std::size_t>& indices, const auto& valueOf) {
    std::vector<double> values(indices.size());
    std::ranges::transform(indices, values.begin(), valueOf);
    return values;
  }

  static int degreeFor(std::size_t blocks) {
    constexpr std::size_t blocksForATerm = 8;
    int degree = SmoothField::highestDegree;
    while (degree > 0 && blocksForATerm * (degree + 1) * (degree + 2) / 2 > blocks) --degree;
    return degree;
  }

  double pixelsInABlock() const { return grid_.side * grid_.side; }
  double weightOf(std::size_t index) const { return blocks_[index].pixels / pixelsInABlock(); }
  /// Above the floor, and scaled so that a block with fewer pixels has the noise of a whole one.
  double rise(std::size_t index) const { return (blocks_[index].mean - levels_[index]) * std::sqrt(weightOf(index)); }

  /// Only what lies below the floor tells its scatter, since cells add to it.
  void measureSpread() {
    floor_.noise = std::sqrt(median(listOf(onFloor_, [&](std::size_t index) { return blocks_[index].variance; })));
    constexpr double ofRounding = 1e-6;
    floor_.spreadOfNoise = greater(floor_.noise / grid_.side, ofRounding * std::abs(floor_.typical));
    std::vector<double> depths;
    for (const std::size_t index : usable_)
      if (const double own = rise(index); own < 0) depths.push_back(-own);
    floor_.spread = greater(floor_.spreadOfNoise, median(std::move(depths)) / medianOfHalfNormal);
  }

  /// A few blocks that are far darker than the floor are dirt or dead pixels. Many show that it is too high.
  void takeUpTo(double spreads) {
    const auto isFarBelow = [&](std::size_t index) { return rise(index) < -2 * reach * floor_.spread; };
    const bool areDirt = 100 * std::ranges::count_if(usable_, isFarBelow) < std::ssize(usable_);
    std::vector<std::size_t> taken;
    std::ranges::copy_if(usable_, std::back_inserter(taken), [&](std::size_t index) {
      return rise(index) <= spreads * floor_.spread && !(areDirt && isFarBelow(index));
    });
    if (!taken.empty()) onFloor_ = std::move(taken);
    std::ranges::fill(weights_, 0);
    for (const std::size_t index : onFloor_) weights_[index] = weightOf(index);
  }

  /// A surface that only follows the noise would add that to every cell.
  void simplify() {
    const auto squaresAround = [&](const std::vector<double>& levels) {
      double squares = 0;
      for (const std::size_t index : onFloor_)
        squares += weights_[index] * std::pow(blocks_[index].mean - levels[index], 2);
      return squares;
    };
    constexpr double mostGainedByChance = 60;
    const double least = squaresAround(levels_);
    for (const int degree : {0, 2}) {
      const SmoothField field(grid_, blocks_, weights_, degree);
      std::vector<double> levels = field.atBlocks(grid_);
      if (squaresAround(levels) > least + mostGainedByChance * floor_.spread * floor_.spread) continue;
      floor_.field = field;
      levels_ = std::move(levels);
      return;
    }
  }

  Floor described() {
    const std::vector<double> levels = listOf(onFloor_, [&](std::size_t index) { return levels_[index]; });
    floor_.field.keepWithin(std::ranges::min(levels), std::ranges::max(levels));
    floor_.level = meanOfFinite(levels);
    const auto isJustAbove = [&](std::size_t index) {
      return rise(index) > reach * floor_.spread && rise(index) < 3 * reach * floor_.spread;
    };
    const auto all = static_cast<double>(usable_.size());
    floor_.share = static_cast<double>(onFloor_.size()) / all;
    floor_.shareJustAbove = static_cast<double>(std::ranges::count_if(usable_, isJustAbove)) / all;
    return floor_;
  }

  std::span<const op::BlockSample> blocks_;
  op::BlockGrid grid_;
  std::vector<std::size_t> usable_;
  std::vector<std::size_t> onFloor_;
  /// By block.
  std::vector<double> weights_;
  std::vector<double> levels_;
  Floor floor_;
};

}  // namespace

bool Floor::isPlain() const {
  const bool isFlat = spread <= greater(3 * spreadOfNoise, 0.01 * std::abs(level));
  return isFlat && (share > 0.6 || (share > 0.15 && 4 * shareJustAbove < share));
}

bool Floor::isBackground(double dark) const {
  const bool liesBetweenBodies = share > 0.3 && bright - level > 20 * spread;
  const bool isTooEvenForCells = share > 0.6 && spread < 0.04 * (level - dark);
  return isPlain() || liesBetweenBodies || isTooEvenForCells || level - dark <= greater(noise, (typical - dark) / 2);
}

std::optional<Floor> floorOf(std::span<const op::BlockSample> blocks, Size size) {
  return FloorFit(blocks, size).fit();
}

std::optional<Floor> floorOf(Worker& worker, const Frame& frame, const Frame& mask) {
  return floorOf(worker.readTable<op::BlockSample>(worker.run(op::SampleBlocks{frame, mask})), frame.size());
}

std::optional<double> cameraOffsetOf(Worker& worker, const Frame& frame) {
  const NoiseModel model = noiseModelOf(worker, frame);
  const double offset = model.background - model.noise * model.noise / model.gain;
  // Noise that hardly grows, as after compression, leads far below 0.
  return offset > -model.background / 2 ? std::optional(greater(0.0, offset)) : std::nullopt;
}

}  // namespace cellreel
