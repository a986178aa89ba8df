#include <array>
#include <cmath>

#include "core/base/parallel.hpp"
#include "core/formats/demo/demo.hpp"

namespace cellreel {
namespace {

constexpr int spacing = 44;
constexpr float junctionPx = 8;

struct Cell {
  float x = 0;
  float y = 0;
  float brightness = 0;
  u32 label = 0;
};

/// Bright cells with dark junctions: the Voronoi tiles of a jittered grid that sways by a fraction of a pixel a frame.
class SheetDemo final : public Demo {
 public:
  explicit SheetDemo(Size size) : Demo(size, {1200, 170, 60}, {0.65, 30}) {}

 private:
  Cell cellAt(int column, int row, int time) const {
    const auto label = static_cast<u32>((row + 1) * (divideUp(info_.size.width, spacing) + 2) + column + 2);
    const auto place = [&](int index, int across, u64 trait) {
      const float sway =
          std::sin(0.05F * static_cast<float>(time) + 0.35F * static_cast<float>(across) + scatter(label, trait + 2));
      return spacing * (static_cast<float>(index) + 0.5F + 0.3F * scatter(label, trait) + 0.1F * sway);
    };
    return {place(column, row, 0), place(row, column, 1), 800 + 130 * scatter(label, 4), label};
  }

  static std::pair<float, u32> shade(const std::array<Cell, 9>& cells, float x, float y) {
    std::array<float, 9> squares{};
    std::size_t own = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      squares[i] = (cells[i].x - x) * (cells[i].x - x) + (cells[i].y - y) * (cells[i].y - y);
      if (squares[i] < squares[own]) own = i;
    }
    float body = 1;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const float dx = cells[i].x - cells[own].x;
      const float dy = cells[i].y - cells[own].y;
      const float inside =
          i == own ? 1 : lesser(1.F, (squares[i] - squares[own]) / (2 * junctionPx * std::sqrt(dx * dx + dy * dy)));
      body *= inside * (2 - inside);
    }
    return {250 + cells[own].brightness * body, cells[own].label};
  }

  void draw(Plane plane, View<float> signal, View<u32> labels) const override {
    const Size size = info_.size;
    parallelFor(divideUp(size.height, spacing), [&](int row) {
      for (int column = 0; column * spacing < size.width; ++column) {
        std::array<Cell, 9> near;
        for (int i = 0; i < 9; ++i) near[i] = cellAt(column + i % 3 - 1, row + i / 3 - 1, plane.time);
        for (int y = row * spacing; y < lesser((row + 1) * spacing, size.height); ++y)
          for (int x = column * spacing; x < lesser((column + 1) * spacing, size.width); ++x)
            std::tie(signal(x, y), labels(x, y)) = shade(near, static_cast<float>(x), static_cast<float>(y));
      }
    });
  }
};

}  // namespace

std::shared_ptr<const Demo> makeSheetDemo(Size size) {
  return std::make_shared<SheetDemo>(size);
}

}  // namespace cellreel
