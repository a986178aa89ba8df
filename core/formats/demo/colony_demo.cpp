#include <numbers>

#include "core/base/point.hpp"
#include "core/formats/demo/demo.hpp"

namespace cellreel {
namespace {

constexpr double colonyIntervalS = 180;
constexpr double rodRadiusPx = 5;

struct DemoRod {
  u32 label = 0;
  Point middle;
  double angle = 0;
  /// From tip to tip.
  double length = 0;

  Point way() const { return {std::cos(angle), std::sin(angle)}; }
  Point nearestOnAxis(Point place) const {
    const double half = length / 2 - rodRadiusPx;
    return middle + way() * clamped((place - middle).dot(way()), -half, half);
  }
};

/// Rods in phase contrast that grow, divide, and push each other into colonies.
class ColonyDemo final : public Demo {
 public:
  explicit ColonyDemo(Size size)
      : Demo(size, {400, 8, 0.5F}, {colonyDemoWidthUm / (2 * rodRadiusPx), colonyIntervalS}) {
    info_.channelNames = {"Phase contrast"};
    std::vector<DemoRod> rods;
    for (const Point share : {Point{0.3, 0.36}, {0.7, 0.42}, {0.5, 0.68}}) {
      const u32 label = ++lastLabel_;
      rods.push_back({label,
                      {share.x * size.width, share.y * size.height},
                      3.0 * scatter(label, 0),
                      32 + 8.0 * scatter(label, 1)});
    }
    for (int time = 0; time < length; ++time) {
      history_.push_back(rods);
      rods = grown(rods);
      for (int round = 0; round < 25; ++round) pushApart(rods);
    }
  }

 private:
  std::vector<DemoRod> grown(const std::vector<DemoRod>& rods) {
    std::vector<DemoRod> next;
    for (DemoRod rod : rods) {
      rod.length *= std::exp2(colonyIntervalS / colonyDemoDoublingS);
      if (rod.length < 48 + 4 * scatter(rod.label, 2)) {
        next.push_back(rod);
        continue;
      }
      for (const double side : {-1, 1}) {
        const double own = rod.length * (0.5 + 0.03 * side * scatter(rod.label, 3));
        const u32 label = ++lastLabel_;
        next.push_back({label, rod.middle + rod.way() * (side * (rod.length - own) / 2),
                        rod.angle + 0.12 * scatter(label, 4), own});
      }
    }
    return next;
  }

  static void pushApart(std::vector<DemoRod>& rods) {
    const auto push = [](DemoRod& rod, Point at, Point force) {
      const Point lever = at - rod.middle;
      rod.angle += 6 * (lever.x * force.y - lever.y * force.x) / (rod.length * rod.length);
      rod.middle = rod.middle + force;
    };
    for (auto a = rods.begin(); a != rods.end(); ++a)
      for (auto b = a + 1; b != rods.end(); ++b) {
        if (2 * (a->middle - b->middle).length() > a->length + b->length + 2) continue;
        // Side by side, they touch at both ends.
        for (const double end : {-1, 1}) {
          Point onA = a->nearestOnAxis(a->middle + a->way() * (end * a->length));
          const Point onB = b->nearestOnAxis(onA);
          onA = a->nearestOnAxis(onB);
          const double distance = (onA - onB).length() + 1e-6;
          const Point force = (onA - onB) * (0.3 * greater(0.0, 2 * rodRadiusPx + 1 - distance) / distance);
          push(*a, onA, force);
          push(*b, onB, force * -1);
        }
      }
  }

  void draw(Plane plane, View<float> signal, View<u32> labels) const override {
    constexpr int haloPx = 12;
    std::vector<double> gaps(info_.size.pixels(), haloPx);
    const View<double> nearest{gaps.data(), info_.size};
    for (const DemoRod& rod : history_.at(plane.time)) {
      const int reach = static_cast<int>(rod.length / 2) + haloPx + 1;
      for (int y = static_cast<int>(rod.middle.y) - reach; y <= static_cast<int>(rod.middle.y) + reach; ++y)
        for (int x = static_cast<int>(rod.middle.x) - reach; x <= static_cast<int>(rod.middle.x) + reach; ++x) {
          const Point place{1.0 * x, 1.0 * y};
          const double gap = (place - rod.nearestOnAxis(place)).length() - rodRadiusPx;
          if (!info_.size.contains(x, y) || gap >= nearest(x, y)) continue;
          nearest(x, y) = gap;
          labels(x, y) = gap < 0 ? rod.label : 0;
        }
    }
    std::ranges::transform(gaps, signal.data, [](double gap) {
      return static_cast<float>(1500 - 900 / (1 + std::exp(1.2 * gap)) +
                                250 * std::exp(-std::pow((gap - 2.5) / 3.5, 2)));
    });
  }

  u32 lastLabel_ = 0;
  std::vector<std::vector<DemoRod>> history_;
};

}  // namespace

std::shared_ptr<const Demo> makeColonyDemo(Size size) {
  return std::make_shared<ColonyDemo>(size);
}

}  // namespace cellreel
