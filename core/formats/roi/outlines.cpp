#include "core/formats/roi/outlines.hpp"

#include <array>

namespace cellreel {

std::map<u32, std::vector<Outline>> outlinesOf(View<const u32> labels) {
  // Headings are right, down, left and up, with the cell on the right hand.
  constexpr std::array<Corner, 4> steps{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
  constexpr std::array<Corner, 4> aheadOnTheRight{{{0, 0}, {-1, 0}, {-1, -1}, {0, -1}}};
  const auto labelAt = [&](int x, int y) { return labels.size.contains(x, y) ? labels(x, y) : 0; };
  std::vector<bool> topEdgeDone(labels.size.pixels());

  const auto trace = [&](Corner start, u32 label) {
    Outline outline;
    Corner at = start;
    int heading = 0;
    const auto inside = [&](int side) {
      return labelAt(at.x + aheadOnTheRight.at(side).x, at.y + aheadOnTheRight.at(side).y) == label;
    };
    do {
      if (heading == 0) topEdgeDone[labels.row(at.y) + at.x - labels.data] = true;
      at = {at.x + steps.at(heading).x, at.y + steps.at(heading).y};
      const int left = (heading + 3) % 4;
      if (!inside(left) && inside(heading)) continue;
      heading = inside(left) ? left : (heading + 1) % 4;
      outline.push_back(at);
    } while (at.x != start.x || at.y != start.y || heading != 0);
    return outline;
  };

  std::map<u32, std::vector<Outline>> outlines;
  for (int y = 0; y < labels.size.height; ++y)
    for (int x = 0; x < labels.size.width; ++x)
      if (const u32 label = labels(x, y);
          label != 0 && labelAt(x, y - 1) != label && !topEdgeDone[labels.row(y) + x - labels.data])
        outlines[label].push_back(trace({x, y}, label));
  return outlines;
}

}  // namespace cellreel
