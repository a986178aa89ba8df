#include "core/compute/cpu/kernels.hpp"

// The two passes of Meijster, Roerdink and Hesselink (2000): along the columns, then each row's lower envelope.
namespace cellreel::cpu {
namespace {

/// So far above the frame that any real row is nearer.
constexpr int noRow = -(1 << 20);

void findRows(View<const u8> mask, u8 feature, View<int> rows, Tile strip) {
  const std::vector<int> outside(strip.width, noRow);
  for (int y = 0; y < strip.height; ++y) {
    const int* above = y > 0 ? &rows(strip.left, y - 1) : outside.data();
    const u8* in = &mask(strip.left, y);
    int* own = &rows(strip.left, y);
    for (int x = 0; x < strip.width; ++x) {
      const int inherited = above[x];
      own[x] = in[x] == feature ? y : inherited;
    }
  }
  for (int y = strip.height - 2; y >= 0; --y) {
    const int* below = &rows(strip.left, y + 1);
    int* own = &rows(strip.left, y);
    for (int x = 0; x < strip.width; ++x) own[x] = std::abs(below[x] - y) < y - own[x] ? below[x] : own[x];
  }
}

struct Parabola {
  int column = 0;
  /// Its value at x = 0.
  i64 height = 0;
  /// The first x at which it is the lowest.
  int from = 0;
};

void findInStretch(const int* rows, int y, int first, int last, std::vector<Parabola>& envelope, u32* out) {
  envelope.clear();
  for (int x = first; x <= last; ++x) {
    if (rows[x] == noRow) continue;
    const i64 height = static_cast<i64>(x) * x + static_cast<i64>(rows[x] - y) * (rows[x] - y);
    const auto slope = [&] { return 2 * static_cast<i64>(x - envelope.back().column); };
    while (!envelope.empty() && height - envelope.back().height < slope() * envelope.back().from) envelope.pop_back();
    const i64 from = envelope.empty() ? first : (height - envelope.back().height) / slope() + 1;
    if (from <= last) envelope.push_back({x, height, static_cast<int>(from)});
  }
  for (int x = last; x >= first; --x) {
    if (!envelope.empty() && x < envelope.back().from) envelope.pop_back();
    out[x] = envelope.empty() ? op::FindNearest::none
                              : op::FindNearest::placeOf(envelope.back().column, rows[envelope.back().column]);
  }
}

}  // namespace

Frame findNearest(CpuWorker& worker, const op::FindNearest& op) {
  const Size size = op.mask.size();
  const Frame nearestRows = worker.allocate(size, PixelType::U32);
  Frame result = worker.allocate(size, PixelType::U32);
  worker.forEachTile(size, {greater(64, divideUp(size.width, worker.threads())), size.height}, [&](Tile strip) {
    const int z = size.sliceOfRow(strip.top);
    findRows(op.mask.view<const u8>().slice(z), op.feature, nearestRows.view<int>().slice(z), strip);
  });
  worker.forEachBand(size, [&](Tile band) {
    std::vector<Parabola> envelope;
    for (int row = band.top; row < band.top + band.height; ++row) {
      const int y = row % size.height;
      const int* rows = nearestRows.view<int>().row(row);
      u32* out = result.view<u32>().row(row);
      for (int x = 0; x < size.width;) {
        for (; x < size.width && rows[x] == y; ++x) out[x] = op::FindNearest::placeOf(x, y);
        const int first = x;
        while (x < size.width && rows[x] != y) ++x;
        // A feature in the row hides all that lies beyond it.
        if (x > first) findInStretch(rows, y, greater(0, first - 1), lesser(x, size.width - 1), envelope, out);
      }
    }
  });
  return result;
}

}  // namespace cellreel::cpu
