#include "core/methods/inspection/still.hpp"

#include "core/base/statistics.hpp"
#include "core/methods/mat.hpp"

namespace cellreel {

Still::Still(const Frame& grey, const Frame& shown) : frame(grey), pixels(matOf(grey)) {
  constexpr int sampleCount = 4000;
  const FloatView values = grey.floats();
  std::vector<double> levels;
  std::vector<double> steps;
  std::vector<std::pair<float, float>> neighbours;
  for (u64 sample = 1; sample <= sampleCount; ++sample) {
    const auto x = static_cast<int>(mixBits(sample) % grey.width());
    const auto y = static_cast<int>((mixBits(sample) >> 32U) % grey.height());
    if (shown && shown.view<u8>()(x, y) == 0) continue;
    const float own = values(x, y);
    const float next = values.nearest(x + 1, y);
    levels.push_back(cellreel::median({own, values.nearest(x + 5, y), values.nearest(x, y + 5)}));
    if (own != 0 && next != 0) steps.push_back(std::abs(next - own));
    neighbours.emplace_back(own, next);
  }
  constexpr double medianStepOfNoise = 0.954;
  constexpr double mostFlatShare = 0.8;
  median = cellreel::median(levels);
  // A dark background may be clipped flat, and only the cells show their grain.
  std::erase_if(neighbours, [&](const auto& pair) { return lesser(pair.first, pair.second) <= median; });
  const auto differing = std::ranges::count_if(neighbours, [](const auto& pair) { return pair.first != pair.second; });
  fromCamera = quantile(steps, mostFlatShare) > 0 || 3 * differing > 2 * std::ssize(neighbours);
  noise = greater(cellreel::median(steps) / medianStepOfNoise, grey.type() == PixelType::F32 ? 0 : 0.5);
  span = greater(quantile(levels, 0.998) - quantile(levels, 0.002), 10 * noise);
}

}  // namespace cellreel
