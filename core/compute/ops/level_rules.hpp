#pragma once

#include <cmath>

#include "core/base/portable.hpp"

// How grey values become histogram levels, and how a threshold is chosen among them.
namespace cellreel {

constexpr int levelCount = 65536;

/// The lowest and highest value of a frame. Zero is the empty range, so a cleared table can be raised atomically.
struct ValueRange {
  u32 invertedLowKey = 0;
  u32 highKey = 0;

  CELLREEL_PORTABLE static ValueRange between(float low, float high) { return {~orderedKey(low), orderedKey(high)}; }
  CELLREEL_PORTABLE float low() const { return fromOrderedKey(~invertedLowKey); }
  CELLREEL_PORTABLE float high() const { return fromOrderedKey(highKey); }
  CELLREEL_PORTABLE ValueRange with(ValueRange other) const {
    return {greater(invertedLowKey, other.invertedLowKey), greater(highKey, other.highKey)};
  }
  CELLREEL_PORTABLE void widenAtomically(ValueRange other) {
    raiseAtomically(&invertedLowKey, other.invertedLowKey);
    raiseAtomically(&highKey, other.highKey);
  }
};

/// Level k stands for the values nearest to low + k × step. Integers keep their own levels.
struct LevelScale {
  double low = 0;
  double step = 1;
  double perValue = 1;
  u32 fromFloats = 0;
  u32 padding = 0;

  CELLREEL_PORTABLE static LevelScale over(ValueRange range) {
    const double span = static_cast<double>(range.high()) - range.low();
    return {range.low(), span / (levelCount - 1), span > 0 ? (levelCount - 1) / span : 0, 1, 0};
  }
  CELLREEL_PORTABLE u16 levelOf(float value) const {
    return static_cast<u16>(static_cast<int>(clamped(rint((value - low) * perValue), 0.0, levelCount - 1.0)));
  }
  CELLREEL_PORTABLE double valueOf(double level) const { return low + level * step; }
  /// The threshold that keeps `level` in the background.
  CELLREEL_PORTABLE double cutAbove(int level) const { return valueOf(fromFloats != 0 ? level + 0.5 : level); }
};

enum class LevelRule { Otsu, Triangle, Li, Gradient };

/// The level chosen where the frame is constant.
constexpr int noLevel = -1;

struct HistogramSummary {
  u64 count = 0;
  u64 sum = 0;
  u64 peakCount = 0;
  int peak = 0;
  int first = levelCount;
  int last = -1;

  /// `this` covers lower levels than `above`.
  CELLREEL_PORTABLE HistogramSummary followedBy(const HistogramSummary& above) const {
    return {count + above.count,
            sum + above.sum,
            greater(peakCount, above.peakCount),
            above.peakCount > peakCount ? above.peak : peak,
            lesser(first, above.first),
            greater(last, above.last)};
  }
  CELLREEL_PORTABLE void add(int level, u64 pixels) {
    if (pixels > 0) *this = followedBy({pixels, pixels * level, pixels, level, level, level});
  }
};

struct LevelChoice {
  double score = -1e300;
  int level = noLevel;

  CELLREEL_PORTABLE LevelChoice orBetter(const LevelChoice& other) const {
    return other.score > score || (other.score == score && other.level < level) ? other : *this;
  }
};

/// A logarithm from exactly rounded operations, so that every backend gets the same bits.
CELLREEL_PORTABLE inline double portableLog(double value) {
  int exponent = 0;
  const double mantissa = frexp(value, &exponent);
  const double z = (mantissa - 0.75) / (mantissa + 0.75);
  double series = 0;
  for (int odd = 23; odd >= 1; odd -= 2) series = series * z * z + 1.0 / odd;
  return 2 * z * series + exponent * 0.6931471805599453 - 0.2876820724517809;
}

/// Rates `level` as the threshold. `below` sums the histogram up to and including it.
CELLREEL_PORTABLE inline LevelChoice rateLevel(LevelRule rule, int level, u64 pixels, u64 weight,
                                               const HistogramSummary& below, const HistogramSummary& all) {
  if (level < all.first || level >= all.last) return {};
  if (rule == LevelRule::Triangle) {
    // The depth below the line from the peak to the foot of the longer tail.
    const bool upward = all.peak - all.first < all.last - all.peak;
    const int width = upward ? all.last - all.peak : all.peak - all.first;
    const int fromFoot = upward ? all.last - level : level - all.first;
    if (fromFoot > width) return {};
    return {static_cast<double>(all.peakCount) * fromFoot - static_cast<double>(pixels) * width, level};
  }
  if (pixels == 0) return {};
  if (rule == LevelRule::Gradient) return {static_cast<double>(weight) / static_cast<double>(pixels), level};
  const auto lowCount = static_cast<double>(below.count);
  const auto highCount = static_cast<double>(all.count - below.count);
  // Sums count from the lowest level, which makes both rules blind to a camera offset.
  const auto lowSum = static_cast<double>(below.sum - below.count * all.first);
  const auto highSum = static_cast<double>(all.sum - below.sum - (all.count - below.count) * all.first);
  if (rule == LevelRule::Li)
    return {(lowSum > 0 ? lowSum * portableLog(lowSum / lowCount) : 0) + highSum * portableLog(highSum / highCount),
            level};
  const double gap = lowCount * highSum - highCount * lowSum;
  return {gap * gap / (lowCount * highCount), level};
}

/// The serial form of the choice. `weights` is read by the gradient rule only. Levels from `levels` on are empty.
template <class Count>
int chooseLevel(LevelRule rule, const Count* counts, const u64* weights, int levels = levelCount) {
  HistogramSummary all;
  for (int level = 0; level < levels; ++level) all.add(level, counts[level]);
  HistogramSummary below;
  LevelChoice best;
  for (int level = all.first; level < all.last; ++level) {
    below.add(level, counts[level]);
    best = best.orBetter(rateLevel(rule, level, counts[level], weights != nullptr ? weights[level] : 0, below, all));
  }
  return best.level;
}

}  // namespace cellreel
