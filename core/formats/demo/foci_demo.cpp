#include <cmath>
#include <numbers>

#include "core/base/parallel.hpp"
#include "core/base/point.hpp"
#include "core/formats/demo/demo.hpp"

namespace cellreel {
namespace {

/// Touching cells on a drifting stage, in three channels: their nuclei, their bodies, and foci within the nuclei.
class FociDemo final : public Demo {
 public:
  explicit FociDemo(Size size) : Demo(size, {400, 14, 3}, {0.33, 300}) {
    info_.frames = 20;
    info_.channels = 3;
    info_.channelNames = {"DNA", "Actin", "Foci"};
  }

 private:
  enum Channel { Nuclei, Bodies, Foci };
  static constexpr int pitch = 64;
  static constexpr int mostFoci = 6;
  static constexpr double nucleusRadius = 14;

  struct Site {
    /// 0 where the place is bare.
    u32 label = 0;
    Point centre;
    double radius = 0;

    /// From 1 - `spread` to 1 + `spread`.
    double varied(u64 trait, double spread) const { return 1 + spread * scatter(label, trait); }
  };

  struct Shade {
    double light = 0;
    u32 label = 0;
  };

  static double softStep(double inside) { return 1 / (1 + std::exp(-1.3 * inside)); }

  Site siteAt(int column, int row) const {
    // The margin keeps each cell within the frame while it drifts.
    const Size sites{info_.size.width / pitch - 1, info_.size.height / pitch - 1};
    const auto label = static_cast<u32>(row * sites.width + column + 1);
    if (!sites.contains(column, row) || (label > 1 && scatter(label, 0) > 0.6)) return {};
    return {label,
            {pitch * (column + 0.85 + 0.15 * scatter(label, 1)), pitch * (row + 0.85 + 0.15 * scatter(label, 2))},
            34 + 5 * scatter(label, 3)};
  }

  static Shade fociAt(const Site& site, Point place) {
    constexpr double sigma = 1.4;
    const auto count = static_cast<int>((scatter(site.label, 7) + 1) / 2 * (mostFoci + 1));
    Shade shade;
    for (int focus = 0; focus < count; ++focus) {
      const double angle = 2 * std::numbers::pi * (1.0 * focus / count + scatter(site.label, 8));
      const Point centre = site.centre + Point{std::cos(angle), std::sin(angle)} * 8 * site.varied(10 + focus, 0.15);
      const double distance = (place - centre).length();
      shade.light += 500 * site.varied(20 + focus, 0.4) * std::exp(-distance * distance / (2 * sigma * sigma));
      if (distance < sigma) shade.label = site.label * mostFoci + focus;
    }
    return shade;
  }

  Shade shadeAt(Point place, int channel) const {
    // A place belongs to the cell whose rim it lies deepest within.
    Site own;
    double depth = -8;
    double rivalDepth = -8;
    for (int tap = 0; tap < 9; ++tap) {
      const Site site = siteAt(static_cast<int>(std::floor(place.x / pitch - 0.35)) + tap % 3 - 1,
                               static_cast<int>(std::floor(place.y / pitch - 0.35)) + tap / 3 - 1);
      const double inside = site.radius - (place - site.centre).length();
      if (site.label == 0) continue;
      rivalDepth = greater(rivalDepth, lesser(depth, inside));
      if (inside <= depth) continue;
      depth = inside;
      own = site;
    }
    if (own.label == 0) return {};
    if (channel == Bodies) {
      const double junction = 0.5 * std::exp(-std::pow((depth - rivalDepth) / 4, 2));
      return {350 * own.varied(4, 0.4) * softStep(depth) * (1 - junction), depth > 0 ? own.label : 0};
    }
    const double inNucleus = nucleusRadius * own.varied(5, 0.1) - (place - own.centre).length();
    if (channel == Nuclei) return {900 * own.varied(6, 0.4) * softStep(inNucleus), inNucleus > 0 ? own.label : 0};
    Shade shade = inNucleus > -8 ? fociAt(own, place) : Shade();
    shade.light += 300 * own.varied(9, 0.7) * softStep(inNucleus);
    return shade;
  }

  void draw(Plane plane, View<float> signal, View<u32> labels) const override {
    constexpr double background = 40;
    const Point drift{0.6 * plane.time, 0.35 * plane.time + std::sin(plane.time)};
    parallelFor(info_.size.height, [&](int y) {
      for (int x = 0; x < info_.size.width; ++x) {
        const Shade shade = shadeAt(Point{1.0 * x, 1.0 * y} - drift, plane.channel);
        signal(x, y) = static_cast<float>(background + shade.light);
        labels(x, y) = shade.label;
      }
    });
  }
};

}  // namespace

std::shared_ptr<const Demo> makeFociDemo(Size size) {
  return std::make_shared<FociDemo>(size);
}

}  // namespace cellreel
