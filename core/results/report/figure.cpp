#include "core/results/report/figure.hpp"

#include <fmt/format.h>

namespace cellreel {

FigureColour rampColour(double share) {
  constexpr std::array<FigureColour, 5> stops{0x440154, 0x3B528B, 0x21918C, 0x5EC962, 0xFDE725};
  const double place = 4 * clamped(share, 0.0, 1.0);
  const int below = lesser(3, static_cast<int>(place));
  FigureColour mixed = 0;
  for (const unsigned shift : {16U, 8U, 0U})
    mixed |= static_cast<u32>(std::lround(std::lerp(1.0 * (stops.at(below) >> shift & 255U),
                                                    1.0 * (stops.at(below + 1) >> shift & 255U), place - below)))
             << shift;
  return mixed;
}

std::string roughly(double value) {
  return std::abs(value) >= 100 && std::abs(value) < 1e7 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

}  // namespace cellreel
