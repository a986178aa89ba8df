// Links wandering cells at a density like that of a sparse monolayer, and counts the wrong links.
// Usage: cellreel-tracking-bench [CELLS [FRAMES]]
#include <fmt/core.h>

#include <random>

#include "core/base/stopwatch.hpp"
#include "core/base/text.hpp"
#include "core/methods/tracking/linker.hpp"

int main(int argc, char** argv) {
  using namespace cellreel;
  const int cells = greater(1, argc > 1 ? parseInteger(argv[1]).value_or(1) : 1000);
  const int frames = argc > 2 ? parseInteger(argv[2]).value_or(1) : 1000;
  const int across = static_cast<int>(std::ceil(std::sqrt(cells)));
  constexpr int spacing = 32;
  const Size size{across * spacing, across * spacing};

  std::mt19937 random(1);
  std::normal_distribution<double> jitter(0, 2);
  std::vector<Point> offsets(cells);
  MovieDetections movie;
  for (int frame = 0; frame < frames; ++frame) {
    Detections found;
    for (int cell = 0; cell < cells; ++cell) {
      const int row = cell / across;
      offsets[cell] = offsets[cell] * 0.9 + Point{jitter(random), jitter(random)};
      found.spots.push_back({Point{cell % across + 0.5, row + 0.5} * spacing + offsets[cell], cell + 1U,
                             200 + static_cast<u32>(random() % 40)});
      if (frame > 0) found.overlaps.push_back({cell, cell, 150});
    }
    movie.push_back(std::make_shared<const Detections>(std::move(found)));
  }

  const Stopwatch clock;
  const MotionModel motion = learnMotion(movie, size);
  const Lineage lineage(movie, linkCells(movie, {size, motion, motion.reach()}), {size});
  const double seconds = clock.elapsedMs() / 1000;
  int wrong = 0;
  for (int frame = 1; frame < frames; ++frame)
    for (int cell = 0; cell < cells; ++cell) wrong += lineage.ids[frame][cell] != lineage.ids[frame - 1][cell] ? 1 : 0;
  fmt::print("{} cells × {} frames: {:.2f} s, {} wrong links\n", cells, frames, seconds, wrong);
}
