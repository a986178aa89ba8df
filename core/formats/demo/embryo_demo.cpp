#include "core/formats/demo/demo.hpp"
#include "core/formats/selection.hpp"

namespace cellreel {
namespace {

constexpr int embryoFrames = 24;
constexpr double embryoZStepPx = 2;
constexpr Point embryoMiddle{63.5, 63.5, 47};
/// The nuclei's middles stay within these distances.
constexpr Point embryoReach{44, 44, 30};

struct Blastomere {
  u32 label = 0;
  u32 mother = 0;
  Point middle;
  int born = 0;
  int generation = 0;

  int dividesAt() const {
    return born + (generation == 0 ? 4 : 8) + static_cast<int>(std::lround(2.4 * scatter(label, 0)));
  }
  /// A nucleus is born small and bright, and swells.
  double swelling(int time) const { return generation == 0 ? 1 : lesser(1.0, 0.84 + 0.06 * (time - born)); }
  double radiusAt(int time) const { return (12 - generation) * (1 + 0.05 * scatter(label, 1)) * swelling(time); }
  Point way(int trait) const {
    const Point any{scatter(label, trait), scatter(label, trait + 1), 0.7 * scatter(label, trait + 2)};
    return any * (1 / any.length());
  }
};

void spreadOut(std::vector<Blastomere>& cells, int time) {
  for (Blastomere& cell : cells) {
    for (Blastomere& other : cells) {
      const Point apart = cell.middle - other.middle;
      const double wanted = 1.3 * (cell.radiusAt(time) + other.radiusAt(time));
      if (&other == &cell || apart.length() > wanted) continue;
      const Point push = apart * (0.15 * (wanted / apart.length() - 1));
      std::tie(cell.middle, other.middle) = std::pair(cell.middle + push, other.middle - push);
    }
    const Point offset = cell.middle - embryoMiddle;
    const double out = Point{offset.x / embryoReach.x, offset.y / embryoReach.y, offset.z / embryoReach.z}.length();
    cell.middle = embryoMiddle + offset * (1 / greater(out, 1.0));
  }
}

/// By frame.
const std::vector<std::vector<Blastomere>>& embryoHistory() {
  static const auto history = [] {
    std::vector<Blastomere> cells;
    u32 label = 0;
    for (const Point offset : {Point{20, 18, 12}, {-20, -18, 12}, {20, -18, -12}, {-20, 18, -12}})
      cells.push_back({++label, 0, embryoMiddle + offset});
    std::vector<std::vector<Blastomere>> frames{cells};
    for (int time = 1; time < embryoFrames; ++time) {
      for (Blastomere cell : std::exchange(cells, {})) {
        cell.middle = cell.middle + cell.way(10 + 3 * time) * 1.2;
        if (cell.dividesAt() != time) cells.push_back(cell);
        for (int side = -1; cell.dividesAt() == time && side <= 1; side += 2)
          cells.push_back({++label, cell.label, cell.middle + cell.way(2) * (side * 0.9 * cell.radiusAt(time)), time,
                           cell.generation + 1});
      }
      for (int round = 0; round < 5; ++round) spreadOut(cells, time);
      frames.push_back(cells);
    }
    return frames;
  }();
  return history;
}

class EmbryoDemo final : public Demo {
 public:
  EmbryoDemo() : Demo({128, 128}, {100, 12, 3}, {0.8, 1800, 1, 0.8 * embryoZStepPx}) {
    info_.frames = embryoFrames;
    info_.slices = 48;
    info_.channels = 2;
    info_.channelNames = {"H2B", "Reporter"};
    info_.usualSlice = Selection::volume;
  }

 private:
  /// The reporter comes up in the descendants of the first cell.
  static double brightnessOf(const Blastomere& cell, Plane plane) {
    if (plane.channel == 0) return 500 * (1 + 0.25 * scatter(cell.label, 5)) / std::pow(cell.swelling(plane.time), 2);
    static const std::map<u32, u32> mothers = embryoDemoMothers();
    u32 founder = cell.label;
    while (mothers.at(founder) != 0) founder = mothers.at(founder);
    return founder == 1 ? 200 + 20 * plane.time : 20;
  }

  void draw(Plane plane, View<float> signal, View<u32> labels) const override {
    const double z = plane.slice * embryoZStepPx;
    for (const Blastomere& cell : embryoHistory().at(plane.time)) {
      const double radius = cell.radiusAt(plane.time);
      const auto reach = static_cast<int>(1.7 * radius);
      if (std::abs(z - cell.middle.z) > reach) continue;
      // Less light comes back from deep within.
      const double brightness = brightnessOf(cell, plane) * std::exp(-0.005 * z);
      const Point axis = cell.way(6);
      for (int y = static_cast<int>(cell.middle.y) - reach; y <= static_cast<int>(cell.middle.y) + reach; ++y)
        for (int x = static_cast<int>(cell.middle.x) - reach; x <= static_cast<int>(cell.middle.x) + reach; ++x) {
          if (!info_.size.contains(x, y)) continue;
          const Point offset = Point{1.0 * x, 1.0 * y, z} - cell.middle;
          const double distance = 1.05 * (offset - axis * (0.15 * offset.dot(axis))).length();
          // The optics blur most along z.
          const double blur = 0.5 + 0.9 * std::abs(offset.z) / radius;
          const double grain =
              std::sin(0.8 * offset.dot(axis)) * std::sin(0.7 * offset.x + cell.label) * std::sin(0.7 * offset.y);
          signal(x, y) +=
              static_cast<float>(brightness * (1 + 0.3 * grain) / (1 + std::exp((distance - radius) / blur)));
          if (distance < radius) labels(x, y) = cell.label;
        }
    }
  }
};

}  // namespace

std::shared_ptr<const Demo> makeEmbryoDemo() {
  return std::make_shared<EmbryoDemo>();
}

std::map<u32, u32> embryoDemoMothers() {
  std::map<u32, u32> mothers;
  for (const std::vector<Blastomere>& cells : embryoHistory())
    for (const Blastomere& cell : cells) mothers[cell.label] = cell.mother;
  return mothers;
}

}  // namespace cellreel
