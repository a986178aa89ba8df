#include "core/formats/sequence/axis_keys.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/portable.hpp"
#include "core/base/text.hpp"

namespace cellreel {

AxisKeys::AxisKeys(const FrameNames& names, Axis axis) : axis_(axis) {
  for (const FrameName& name : names) numbers_[name.*axis];
  number();
}

void AxisKeys::number() {
  keys_.clear();
  for (const auto& [key, number] : numbers_) keys_.push_back(key);
  std::ranges::sort(keys_, naturalLess);
  count_ = 0;
  for (const std::string& key : keys_) numbers_[key] = count_++;
}

void AxisKeys::alignWith(const AxisKeys& other, bool toTheEnd) {
  const auto shared =
      std::ranges::count_if(keys_, [&](const std::string& key) { return other.numbers_.contains(key); });
  if (shared < std::ssize(keys_)) return;
  for (const std::string& key : other.keys_)
    if (toTheEnd || naturalLess(key, keys_.back())) numbers_[key];
  number();
}

bool AxisKeys::keepGaps() {
  if (keys_.size() < 3) return true;
  std::vector<i64> values;
  i64 step = 0;
  for (const std::string& key : keys_) {
    const auto value = parseInteger(key);
    if (!value) return true;
    values.push_back(*value);
    step = std::gcd(step, values.back() - values.front());
  }
  // A long gap is believed only among many frames that count steadily.
  int steady = 0;
  for (std::size_t index = 1; index < values.size(); ++index)
    steady += values[index] - values[index - 1] == step ? 1 : 0;
  const i64 mostFramesForAFile = steady > 3 && steady > std::ssize(values) / 2 ? 10 : 2;
  if (step == 0 || (values.back() - values.front()) / step >= mostFramesForAFile * std::ssize(values)) return false;
  for (std::size_t index = 0; index < keys_.size(); ++index)
    numbers_[keys_[index]] = static_cast<int>((values[index] - values.front()) / step);
  count_ = numbers_[keys_.back()] + 1;
  return true;
}

}  // namespace cellreel
