#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/formats/demo/demo.hpp"

namespace cellreel {
namespace {

constexpr float grownRadius = 13;
constexpr int pixelsPerNucleus = 6000;

struct Nucleus {
  u32 label = 0;
  float x = 0;
  float y = 0;
  float radius = 0;
  float heading = 0;
  float brightness = 0;
  int dividesAt = 0;
};

/// Nuclei that wander, push each other aside, divide and bleach.
class NucleiDemo final : public Demo {
 public:
  explicit NucleiDemo(Size size) : Demo(size, {400, 14, 3}, {0.65, 300}) {
    std::vector<Nucleus> nuclei(greater<std::size_t>(1, size.pixels() / pixelsPerNucleus));
    for (Nucleus& nucleus : nuclei) {
      const u32 label = ++lastLabel_;
      const auto share = [&](u64 trait) { return (scatter(label, trait) + 1) / 2; };
      nucleus = {label,
                 share(0) * static_cast<float>(size.width),
                 share(1) * static_cast<float>(size.height),
                 grownRadius * (0.8F + 0.2F * share(2)),
                 6.3F * share(3),
                 500 + 900 * share(4),
                 2 + static_cast<int>(150 * share(5))};
    }
    for (int settle = 0; settle < 8; ++settle) pushApart(nuclei);
    for (int time = 0; time < length; ++time) {
      history_.push_back(nuclei);
      advance(nuclei, time);
      pushApart(nuclei);
    }
  }

 private:
  void advance(std::vector<Nucleus>& nuclei, int time) {
    std::vector<Nucleus> next;
    for (Nucleus nucleus : nuclei) {
      const auto step = [&](Nucleus& moved, float distance) {
        moved.x = clamped(moved.x + distance * std::cos(moved.heading), 0.F, static_cast<float>(info_.size.width));
        moved.y = clamped(moved.y + distance * std::sin(moved.heading), 0.F, static_cast<float>(info_.size.height));
      };
      nucleus.heading += 0.35F * scatter(nucleus.label, 100 + time);
      nucleus.radius += 0.03F * (grownRadius - nucleus.radius);
      step(nucleus, 1.6F + scatter(nucleus.label, 6));
      if (nucleus.dividesAt != time) {
        next.push_back(nucleus);
        continue;
      }
      for (const float turn : {0.F, std::numbers::pi_v<float>}) {
        Nucleus daughter{++lastLabel_,           nucleus.x,          nucleus.y, 0.72F * nucleus.radius,
                         nucleus.heading + turn, nucleus.brightness, time + 100};
        step(daughter, 1.15F * daughter.radius);
        next.push_back(daughter);
      }
    }
    nuclei = std::move(next);
  }

  static void pushApart(std::vector<Nucleus>& nuclei) {
    std::ranges::sort(
        nuclei, [](const Nucleus& a, const Nucleus& b) { return std::tie(a.x, a.label) < std::tie(b.x, b.label); });
    for (auto a = nuclei.begin(); a != nuclei.end(); ++a)
      for (auto b = a + 1; b != nuclei.end() && b->x - a->x < 3 * grownRadius; ++b) {
        const float dx = b->x - a->x;
        const float dy = b->y - a->y;
        const float distance = std::sqrt(dx * dx + dy * dy) + 1e-3F;
        const float push = greater(0.F, a->radius + b->radius - distance) / (2 * distance);
        a->x -= push * dx;
        a->y -= push * dy;
        b->x += push * dx;
        b->y += push * dy;
      }
  }

  void draw(Plane plane, View<float> signal, View<u32> labels) const override {
    const int time = plane.time;
    constexpr float background = 90;
    const Size size = info_.size;
    const float fading = std::exp(-0.011F * static_cast<float>(time));
    std::fill_n(signal.data, size.pixels(), background);
    std::vector<float> nearest(size.pixels(), 1);
    for (const Nucleus& nucleus : history_.at(time)) {
      const float stretch = 1.12F + 0.1F * scatter(nucleus.label, 7);
      const float cosine = std::cos(nucleus.heading);
      const float sine = std::sin(nucleus.heading);
      const int reach = static_cast<int>(nucleus.radius * stretch) + 6;
      for (int y = static_cast<int>(nucleus.y) - reach; y <= static_cast<int>(nucleus.y) + reach; ++y)
        for (int x = static_cast<int>(nucleus.x) - reach; x <= static_cast<int>(nucleus.x) + reach; ++x) {
          if (!size.contains(x, y)) continue;
          const float dx = static_cast<float>(x) - nucleus.x;
          const float dy = static_cast<float>(y) - nucleus.y;
          const float along = (dx * cosine + dy * sine) / stretch;
          const float across = (dy * cosine - dx * sine) * stretch;
          const float out = std::sqrt(along * along + across * across) / nucleus.radius;
          const float chromatin =
              1 + 0.08F * std::sin(0.7F * along + 9 * scatter(nucleus.label, 8)) * std::sin(0.6F * across);
          const float glow = fading * nucleus.brightness * chromatin * (1 - 0.2F * lesser(out * out, 1.F)) /
                             (1 + std::exp((out - 1) * nucleus.radius * 1.3F));
          signal(x, y) = greater(signal(x, y), background + glow);
          float& closest = View<float>{nearest.data(), size}(x, y);
          if (out < closest) std::tie(closest, labels(x, y)) = std::pair(out, nucleus.label);
        }
    }
  }

  u32 lastLabel_ = 0;
  std::vector<std::vector<Nucleus>> history_;
};

}  // namespace

std::shared_ptr<const Demo> makeNucleiDemo(Size size) {
  return std::make_shared<NucleiDemo>(size);
}

}  // namespace cellreel
