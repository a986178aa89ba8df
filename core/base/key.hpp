#pragma once

#include <fmt/format.h>

#include <compare>
#include <string_view>

#include "core/base/portable.hpp"

namespace cellreel {

/// Stands for all that a result was made from. It is a 128-bit digest, so it does not grow with what it describes.
struct Key {
  u64 high = 0;
  u64 low = 0;
  /// It stays outside the digest, so that the frames of one movie lie together in a cache.
  int frame = 0;

  static Key of(std::string_view description);
  Key at(int otherFrame) const { return {high, low, otherFrame}; }

  explicit operator bool() const { return *this != Key(); }
  auto operator<=>(const Key&) const = default;
};

}  // namespace cellreel

template <>
struct fmt::formatter<cellreel::Key> : fmt::formatter<int> {
  auto format(const cellreel::Key& key, fmt::format_context& context) const {
    return fmt::format_to(context.out(), "{:x}.{:x}.{}", key.high, key.low, key.frame);
  }
};

namespace cellreel {

/// The key of a list of texts, numbers and other keys.
template <class... Parts>
Key keyOf(const Parts&... parts) {
  std::string description;
  // With its length before each part, no text can pass for two.
  (fmt::format_to(std::back_inserter(description), "{}:{}", fmt::formatted_size("{}", parts), parts), ...);
  return Key::of(description);
}

}  // namespace cellreel
