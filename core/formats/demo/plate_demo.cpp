#include <fmt/format.h>
#include <algorithm>

#include "core/base/point.hpp"
#include "core/formats/demo/demo.hpp"
#include "core/formats/wells.hpp"

namespace cellreel {
namespace {

constexpr int plateRows = 3;
/// Each row has the solvent, the drug's doses, and a poison.
constexpr std::array plateDosesNm{0.0, 1.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 3000.0, 10000.0, HUGE_VAL};
constexpr int plateColumns = plateDosesNm.size();

Well wellOfPosition(int position) {
  return {1 + position / plateColumns, 1 + position % plateColumns};
}

/// Nuclei that grow as colonies on a loose grid, at a rate that the dose sets.
class PlateDemo final : public Demo {
 public:
  explicit PlateDemo(std::optional<int> position) : Demo({side * pitch, side * pitch}, {400, 14, 3}, {1.3, 4 * 3600}) {
    info_.frames = 13;
    info_.setPosition(position, plateRows * plateColumns);
    for (int each = 0; each < info_.positions; ++each)
      info_.positionList.push_back({.name = wellOfPosition(each).name(), .well = wellOfPosition(each)});
    seed_ = info_.position + 1;

    constexpr double untreated = 150;
    constexpr double poisoned = 24;
    constexpr double hill = 1.2;
    const double dose = plateDosesNm.at(info_.position % plateColumns);
    first_ = 40 + 2 * scatter(seed_, 1);
    last_ = poisoned + (untreated - poisoned) / (1 + std::pow(dose / plateDemoEc50Nm, hill)) + 7 * scatter(seed_, 2);

    // Places fill in the order of their distance from the nearest of a few founders.
    for (int place = 0; place < side * side; ++place) {
      const auto centre = [&](int cell, u64 trait) {
        return (static_cast<float>(cell) + 0.5F + 0.12F * scatter(seed_ * 1000 + place, trait)) * pitch;
      };
      places_.push_back({centre(place % side, 3), centre(place / side, 4)});
    }
    std::ranges::sort(places_, {}, [&](Point place) {
      double nearest = HUGE_VAL;
      for (u64 founder = 0; founder < 12; ++founder) {
        const Point spot{1 + scatter(seed_, 10 + founder), 1 + scatter(seed_, 30 + founder)};
        nearest = lesser(nearest, (place - spot * (side * pitch / 2.0)).length());
      }
      return nearest;
    });
  }

 private:
  static constexpr int side = 14;
  static constexpr int pitch = 20;

  void draw(Plane plane, View<float> signal, View<u32> labels) const override {
    constexpr float background = 90;
    constexpr int reach = pitch / 2;
    std::fill_n(signal.data, info_.size.pixels(), background);
    const auto count =
        static_cast<u32>(std::lround(first_ * std::pow(last_ / first_, plane.time / (info_.frames - 1.0))));
    for (u32 label = 1; label <= count; ++label) {
      const u64 cell = seed_ * 1000 + label;
      const Point centre =
          places_.at(label - 1) + Point{scatter(cell, 100 + plane.time), scatter(cell, 200 + plane.time)} * 0.8;
      const double radius = 5.4 + 0.6 * scatter(cell, 5);
      for (int y = static_cast<int>(centre.y) - reach; y <= static_cast<int>(centre.y) + reach; ++y)
        for (int x = static_cast<int>(centre.x) - reach; x <= static_cast<int>(centre.x) + reach; ++x) {
          if (!info_.size.contains(x, y)) continue;
          const double beyond = std::hypot(x - centre.x, y - centre.y) - radius;
          signal(x, y) += static_cast<float>((900 + 250 * scatter(cell, 6)) / (1 + std::exp(1.6 * beyond)));
          if (beyond < 0) labels(x, y) = label;
        }
    }
  }

  /// The counts at the start and at the end.
  double first_ = 0;
  double last_ = 0;
  std::vector<Point> places_;
};

}  // namespace

std::shared_ptr<const Demo> makePlateDemo(std::optional<int> position) {
  return std::make_shared<PlateDemo>(position);
}

std::string plateDemoConditions() {
  std::string text = "well,condition,dose,replicate\n";
  for (int position = 0; position < plateRows * plateColumns; ++position) {
    const double dose = plateDosesNm.at(position % plateColumns);
    const std::string treatment = dose == 0 ? "DMSO,0" : fmt::format("drug,{} nM", dose);
    text += fmt::format("{},{},{}\n", wellOfPosition(position).name(),
                        std::isinf(dose) ? "positive control," : treatment, 1 + position / plateColumns);
  }
  return text;
}

}  // namespace cellreel
