#include "core/methods/signals/peaks.hpp"

#include "core/base/portable.hpp"

namespace cellreel {
namespace {

int baseOf(const std::vector<float>& values, int top, int direction) {
  int base = top;
  for (int index = top; index >= 0 && index < std::ssize(values) && values[index] <= values[top]; index += direction)
    if (values[index] < values[base]) base = index;
  return base;
}

double fallTo(const std::vector<float>& values, double level, int top, int base) {
  const int direction = base < top ? -1 : 1;
  int index = top;
  while (index != base && values[index] > level) index += direction;
  if (index == top || values[index] >= level) return index;
  return index - direction * (level - values[index]) / (values[index - direction] - values[index]);
}

}  // namespace

double Summit::leftAt(const std::vector<float>& values, double level) const {
  return fallTo(values, level, index, leftBase);
}

double Summit::rightAt(const std::vector<float>& values, double level) const {
  return fallTo(values, level, index, rightBase);
}

std::vector<Summit> summitsOf(const std::vector<float>& values, double lowest) {
  std::vector<Summit> summits;
  const auto last = static_cast<int>(values.size()) - 1;
  for (int first = 1; first < last; ++first) {
    if (values[first] < lowest || values[first] <= values[first - 1]) continue;
    int after = first + 1;
    while (after < last && values[after] == values[first]) ++after;
    if (values[after] >= values[first]) continue;
    const int top = (first + after - 1) / 2;
    const int left = baseOf(values, top, -1);
    const int right = baseOf(values, top, 1);
    summits.push_back({top, left, right, static_cast<double>(values[top]) - greater(values[left], values[right])});
  }
  return summits;
}

}  // namespace cellreel
