#include <cmath>

#include "core/base/parallel.hpp"
#include "core/formats/demo/demo.hpp"

namespace cellreel {
namespace {

/// From -1 to 1, and smooth over about four pixels.
float grainAt(float x, float y) {
  constexpr float pitch = 4;
  const float column = std::floor(x / pitch);
  const float row = std::floor(y / pitch);
  const auto corner = [&](int right, int down) {
    return scatter(static_cast<u64>(static_cast<i64>(column)) + right, static_cast<u64>(static_cast<i64>(row)) + down);
  };
  const float across = x / pitch - column;
  return std::lerp(std::lerp(corner(0, 0), corner(1, 0), across), std::lerp(corner(0, 1), corner(1, 1), across),
                   y / pitch - row);
}

/// A scratched sheet in phase contrast. Its two ragged fronts each advance by 2 px, or 2.6 µm, in ten minutes.
class WoundDemo final : public Demo {
 public:
  explicit WoundDemo(Size size) : Demo(size, {100, 6, 0.1F}, {1.3, 600}) {}

 private:
  void draw(Plane plane, View<float> signal, View<u32> labels) const override {
    constexpr float startingHalfWidth = 150;
    const float advance = 2 * static_cast<float>(plane.time);
    const float middle = static_cast<float>(info_.size.width) / 2;
    parallelFor(info_.size.height, [&](int y) {
      const auto down = static_cast<float>(y);
      for (int x = 0; x < info_.size.width; ++x) {
        const float side = static_cast<float>(x) < middle ? -1 : 1;
        const float front = startingHalfWidth + 9 * std::sin(down / 37 + 2 * side) + 5 * std::sin(down / 13 - side);
        const float behindFront = side * (static_cast<float>(x) - middle) + advance - front;
        const float cover = clamped(behindFront / 2 + 0.5F, 0.F, 1.F);
        signal(x, y) = 2000 + 700 * cover * grainAt(static_cast<float>(x) + side * advance, down);
        labels(x, y) = behindFront < 0 ? 1 : 0;
      }
    });
  }
};

}  // namespace

std::shared_ptr<const Demo> makeWoundDemo(Size size) {
  return std::make_shared<WoundDemo>(size);
}

}  // namespace cellreel
