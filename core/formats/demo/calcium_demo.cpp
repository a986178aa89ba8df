#include <cmath>

#include "core/base/point.hpp"
#include "core/formats/demo/demo.hpp"

namespace cellreel {
namespace {

constexpr double calciumIntervalS = 0.5;
constexpr int calciumFrames = 240;

/// Cells with a calcium dye that fades. Some fire by themselves, most answer a stimulus, and a few never do either.
class CalciumDemo final : public Demo {
 public:
  explicit CalciumDemo(Size size) : Demo(size, {400, 6, 1.5F}, {0.65, calciumIntervalS}) {
    info_.frames = calciumFrames;
    info_.channelNames = {"GCaMP"};
  }

 private:
  static constexpr int pitch = 56;

  /// ΔF/F: a quick rise and a slow fall after each start.
  static double changeOf(u32 cell, double timeS) {
    double change = 0;
    for (const double start : calciumDemoStartsS(cell))
      if (const double since = timeS - start; since > 0)
        change += (1.5 + 0.6 * scatter(cell, 6)) * (1 - std::exp(-since / 0.4)) * std::exp(-since / 2.5);
    return change;
  }

  void draw(Plane plane, View<float> signal, View<u32> labels) const override {
    constexpr float medium = 60;
    std::fill_n(signal.data, signal.size.pixels(), medium);
    const double timeS = plane.time * calciumIntervalS;
    const int across = info_.size.width / pitch;
    for (int index = 0; index < across * (info_.size.height / pitch); ++index) {
      const auto cell = static_cast<u32>(index + 1);
      if (cell > 1 && scatter(cell, 0) > 0.5) continue;
      const int row = index / across;
      const Point centre{pitch * (index % across + 0.5 + 0.17 * scatter(cell, 1)),
                         pitch * (row + 0.5 + 0.17 * scatter(cell, 2))};
      const double radius = 12 + 2 * scatter(cell, 3);
      const double stretch = 1 + 0.15 * scatter(cell, 4);
      const double light = 260 * (1 + 0.5 * scatter(cell, 5)) * std::exp(-timeS / 300) * (1 + changeOf(cell, timeS));
      for (int y = row * pitch; y < (row + 1) * pitch; ++y)
        for (int x = index % across * pitch; x < (index % across + 1) * pitch; ++x) {
          const double inside = radius - Point{(x - centre.x) / stretch, (y - centre.y) * stretch}.length();
          signal(x, y) += static_cast<float>(light / (1 + std::exp(-1.3 * inside)));
          if (inside > 0) labels(x, y) = cell;
        }
    }
  }
};

}  // namespace

std::vector<double> calciumDemoStartsS(u32 cell) {
  std::vector<double> starts;
  if (scatter(cell, 7) < 0.4) starts.push_back(calciumDemoStimulusS + 2 + 1.5 * scatter(cell, 8));
  if (scatter(cell, 9) > 0.2) return starts;
  for (u64 trait = 10; const double around : {10, 26, 68, 86, 104})
    if (const u64 own = trait += 2; scatter(cell, own) < 0.2) starts.push_back(around + 4 * scatter(cell, own + 1));
  return starts;
}

std::shared_ptr<const Demo> makeCalciumDemo(Size size) {
  return std::make_shared<CalciumDemo>(size);
}

}  // namespace cellreel
