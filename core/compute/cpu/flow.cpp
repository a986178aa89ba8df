#include <algorithm>
#include <array>

#include "core/compute/cpu/kernels.hpp"
#include "core/compute/ops/pixel_ops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/compute/cpu/flow.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// The arithmetic of `op::RefineFlow` and `op::WarpByShifts`, a row at a time.
HWY_BEFORE_NAMESPACE();
namespace cellreel::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Integers = hn::RebindToSigned<Floats>;
using Vector = hn::Vec<Floats>;
using Row = std::vector<float>;
constexpr int lanes = static_cast<int>(hn::MaxLanes(Floats()));

HWY_INLINE Vector all(float value) {
  return hn::Set(Floats(), value);
}
HWY_INLINE Vector load(const Row& row, int x) {
  return hn::LoadU(Floats(), &row[x]);
}
HWY_INLINE void store(Vector values, Row& row, int x) {
  hn::StoreU(values, Floats(), &row[x]);
}

/// As `op::interpolate`.
HWY_INLINE Vector interpolate(View<const float> in, Vector x, Vector y) {
  const Floats d;
  const Integers di;
  const int width = in.size.width;
  // A place that is no number must not lead outside the frame.
  x = hn::IfThenElseZero(x > all(0), hn::Min(x, all(static_cast<float>(width - 1))));
  y = hn::IfThenElseZero(y > all(0), hn::Min(y, all(static_cast<float>(in.size.height - 1))));
  const auto left = hn::ConvertTo(di, x);
  const auto top = hn::ConvertTo(di, y);
  const auto first = top * hn::Set(di, width) + left;
  const int start = hn::GetLane(first);
  // Neighbours mostly move alike, and then need no gathering.
  const bool inStep = hn::AllTrue(di, first == hn::Iota(di, start)) && hn::GetLane(left) + lanes < width &&
                      hn::GetLane(top) + 1 < in.size.height;
  const auto corner = [&](int dx, int dy) HWY_ATTR {
    if (inStep) return hn::LoadU(d, in.row(dy) + start + dx);
    const auto row = hn::Min(top + hn::Set(di, dy), hn::Set(di, in.size.height - 1));
    return hn::GatherIndex(d, in.data,
                           row * hn::Set(di, width) + hn::Min(left + hn::Set(di, dx), hn::Set(di, width - 1)));
  };
  const Vector across = x - hn::ConvertTo(d, left);
  const Vector upperLeft = corner(0, 0);
  const Vector lowerLeft = corner(0, 1);
  const Vector upper = upperLeft + across * (corner(1, 0) - upperLeft);
  const Vector lower = lowerLeft + across * (corner(1, 1) - lowerLeft);
  return upper + (y - hn::ConvertTo(d, top)) * (lower - upper);
}

/// Where the shifts lead from each pixel, as `op::ShiftView::at` has it.
class Destinations {
 public:
  Destinations(const op::ShiftField& field, int width) : shifts_(field.view()), lefts_(width), shares_(width) {
    for (int x = 0; x < width; ++x) std::tie(lefts_[x], shares_[x]) = onTheGrid(x, shifts_.grid.size.width);
    for (Line* line : {&upper_, &lower_}) line->x = line->y = Row(width + vectorSlack);
  }

  void goToRow(int y) {
    const auto [top, share] = onTheGrid(y, shifts_.grid.size.height);
    if (lower_.row == top) std::swap(upper_, lower_);
    widen(top, upper_);
    widen(lesser(top + 1, shifts_.grid.size.height - 1), lower_);
    y_ = static_cast<float>(y);
    down_ = share;
  }
  HWY_INLINE Vector x(int at) const { return hn::Iota(Floats(), at) + between(upper_.x, lower_.x, at); }
  HWY_INLINE Vector y(int at) const { return all(y_) + between(upper_.y, lower_.y, at); }

 private:
  /// A row of the grid, with a shift for each column of pixels.
  struct Line {
    int row = -1;
    Row x;
    Row y;
  };

  std::pair<int, float> onTheGrid(int pixel, int length) const {
    const float place =
        clamped((static_cast<float>(pixel) + 0.5F) * (1 / shifts_.spacing) - 0.5F, 0.F, static_cast<float>(length - 1));
    return {static_cast<int>(place), place - std::floor(place)};
  }
  void widen(int row, Line& line) const {
    if (std::exchange(line.row, row) == row) return;
    const op::Shift* grid = shifts_.grid.row(row);
    for (std::size_t x = 0; x < lefts_.size(); ++x) {
      const op::Shift shift =
          grid[lefts_[x]] * (1 - shares_[x]) + grid[lesser(lefts_[x] + 1, shifts_.grid.size.width - 1)] * shares_[x];
      line.x[x] = shift.x;
      line.y[x] = shift.y;
    }
  }
  HWY_INLINE Vector between(const Row& upper, const Row& lower, int at) const {
    return load(upper, at) * all(1 - down_) + load(lower, at) * all(down_);
  }

  op::ShiftView shifts_;
  std::vector<int> lefts_;
  Row shares_;
  Line upper_;
  Line lower_;
  float y_ = 0;
  float down_ = 0;
};

void warpBand(View<const float> in, const op::ShiftField& field, View<float> out, Tile band) {
  Destinations to(field, band.width);
  Row line(band.width + vectorSlack);
  for (int y = band.top; y < band.top + band.height; ++y) {
    to.goToRow(y);
    for (int x = 0; x < band.width; x += lanes) store(interpolate(in, to.x(x), to.y(x)), line, x);
    std::copy_n(line.begin(), band.width, out.row(y));
  }
}

/// One row of both frames, laid over each other.
struct Overlay {
  /// With one more pixel at either end.
  Row mean;
  /// Infinite where the second frame does not show the place.
  Row change;
};

void layOver(const op::RefineFlow& op, Destinations& to, int y, Overlay& overlay) {
  const Size size = op.first.size();
  const auto second = op.second.view<const float>();
  y = clamped(y, 0, size.height - 1);
  to.goToRow(y);
  std::copy_n(op.first.view<const float>().row(y), size.width, overlay.change.begin());
  const Vector ownY = all(static_cast<float>(y));
  for (int x = 0; x < size.width; x += lanes) {
    const Vector ownX = hn::Iota(Floats(), x);
    const Vector toX = to.x(x);
    const Vector toY = to.y(x);
    const Vector here = load(overlay.change, x);
    const Vector there = interpolate(second, toX, toY);
    const Vector inward = hn::Min(hn::Min(hn::Min(ownX, toX), hn::Min(ownY, toY)),
                                  hn::Min(all(static_cast<float>(size.width - 1)) - hn::Max(ownX, toX),
                                          all(static_cast<float>(size.height - 1)) - hn::Max(ownY, toY)));
    store((here + there) * all(0.5F), overlay.mean, x + 1);
    store(hn::IfThenElse(inward >= all(1), there - here, all(HUGE_VALF)), overlay.change, x);
  }
}

/// For the band's rows of blocks.
void sumSlopes(const op::RefineFlow& op, const op::ShiftField& field, View<op::SlopeSums> sums, Tile band) {
  constexpr int side = op::RefineFlow::spacing;
  const int width = op.first.width();
  const Row empty(width + vectorSlack);
  Destinations to(field, width);
  std::vector<Overlay> rows(side + 2, {empty, empty});
  std::array<Row, 6> ofColumns;
  ofColumns.fill(empty);
  for (int block = band.top; block < band.top + band.height; ++block) {
    std::ranges::rotate(rows, rows.begin() + side);
    for (int row = block == band.top ? 0 : 2; row < side + 2; ++row) layOver(op, to, block * side + row - 1, rows[row]);
    // The frame's outermost pixels never count, nor do their repeats beyond it.
    for (int x = 0; x < width; x += lanes) {
      Vector column[6] = {all(0), all(0), all(0), all(0), all(0), all(0)};
      for (int row = 1; row <= side; ++row) {
        const auto unseen = load(rows[row].change, x) == all(HUGE_VALF);
        const Vector t = hn::IfThenZeroElse(unseen, load(rows[row].change, x));
        const Vector across =
            hn::IfThenZeroElse(unseen, (load(rows[row].mean, x + 2) - load(rows[row].mean, x)) * all(0.5F));
        const Vector down =
            hn::IfThenZeroElse(unseen, (load(rows[row + 1].mean, x + 1) - load(rows[row - 1].mean, x + 1)) * all(0.5F));
        const Vector products[6] = {across * across, across * down, down * down, across * t, down * t, t * t};
        for (int kind = 0; kind < 6; ++kind) column[kind] += products[kind];
      }
      for (int kind = 0; kind < 6; ++kind) store(column[kind], ofColumns[kind], x);
    }
    for (int x = 0; x < sums.size.width; ++x) {
      const auto sum = [first = x * side](const Row& of) {
        return (of[first] + of[first + 1]) + (of[first + 2] + of[first + 3]);
      };
      sums(x, block) = {sum(ofColumns[0]), sum(ofColumns[1]), sum(ofColumns[2]),
                        sum(ofColumns[3]), sum(ofColumns[4]), sum(ofColumns[5])};
    }
  }
}

/// `count` floats of `rowAt(0)`, each with those at the same place of `rowAt(away)` to either side.
void applyBell(const op::GridBell& bell, const auto& rowAt, int count, float* out) {
  for (int index = 0; index < count; ++index) out[index] = rowAt(0)[index] * bell.weights[0];
  for (int away = 1; away <= bell.reach; ++away) {
    const float* before = rowAt(-away);
    const float* after = rowAt(away);
    const float weight = bell.weights[away];
    for (int index = 0; index < count; ++index) out[index] += (before[index] + after[index]) * weight;
  }
}

/// Of a grid that has `parts` floats in each place.
void blurBand(View<const float> in, int parts, const op::GridBell& bell, View<float> out, Tile band) {
  const int count = in.size.width;
  const int margin = bell.reach * parts;
  Row line(count + 2 * margin);
  for (int y = band.top; y < band.top + band.height; ++y) {
    applyBell(bell, [&](int away) { return in.row(clamped(y + away, 0, in.size.height - 1)); }, count, &line[margin]);
    for (int index = 0; index < margin; ++index) {
      line[index] = line[margin + index % parts];
      line[margin + count + index] = line[margin + count - parts + index % parts];
    }
    applyBell(bell, [&](int away) { return &line[margin + away * parts]; }, count, out.row(y));
  }
}

}  // namespace
}  // namespace cellreel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cellreel::cpu {
namespace {

HWY_EXPORT(warpBand);
HWY_EXPORT(sumSlopes);
HWY_EXPORT(blurBand);

/// Each band works out a row or two again, so they are no thinner than sharing them needs.
void forEachThickBand(const CpuWorker& worker, Size size, const std::function<void(Tile)>& body) {
  worker.forEachTile(size, {size.width, clamped(size.height / 4 / worker.threads(), 4, 64)}, body);
}

/// Vectors count pixels in 31 bits.
bool suitsVectors(const Frame& frame) {
  return frame.size().pixels() < INT_MAX;
}

Frame blurred(CpuWorker& worker, const Frame& grid, int parts, double sigma) {
  Frame result = worker.allocate(grid.size(), PixelType::F32);
  const op::GridBell bell(sigma);
  worker.forEachBand(grid.size(), [&](Tile band) {
    HWY_DYNAMIC_DISPATCH(blurBand)(grid.view<const float>(), parts, bell, result.view<float>(), band);
  });
  return result;
}

}  // namespace

Frame warpByShifts(CpuWorker& worker, const op::WarpByShifts& op) {
  if (op.input.kind() != Kind::Grey || op.input.isVolume() || !suitsVectors(op.input)) return op.run(worker);
  const Frame floats = op.input.type() == PixelType::F32 ? op.input : worker.run(op::Convert{op.input, PixelType::F32});
  Frame result = worker.allocate(floats.size(), PixelType::F32);
  forEachThickBand(worker, floats.size(), [&](Tile band) {
    HWY_DYNAMIC_DISPATCH(warpBand)(floats.view<const float>(), op.field, result.view<float>(), band);
  });
  return result;
}

op::ShiftField refineFlow(CpuWorker& worker, const op::RefineFlow& op) {
  if (!suitsVectors(op.first)) return op.run(worker);
  constexpr int spacing = op::RefineFlow::spacing;
  constexpr int partsOfSums = sizeof(op::SlopeSums) / sizeof(float);
  op::ShiftField field = op::ShiftField::over(worker, op.first.size(), spacing);
  const Size size = field.size();
  const op::ShiftView own = field.view();
  const op::ShiftView start{op.coarser.view().grid, 2 * spacing};
  worker.fill(field.grid(), [=](int x, int y) {
    return start.grid.data != nullptr ? start.at(own.placeOf(x), own.placeOf(y)) * 2 : op::Shift();
  });

  const Frame ofBlocks = worker.allocate({partsOfSums * size.width, size.height}, PixelType::F32);
  for (int round = 0; round < op::RefineFlow::rounds; ++round) {
    forEachThickBand(worker, size, [&](Tile band) {
      HWY_DYNAMIC_DISPATCH(sumSlopes)(op, field, {ofBlocks.data<op::SlopeSums>(), size}, band);
    });
    const Frame ofWindows = blurred(worker, ofBlocks, partsOfSums, op.sigma / spacing);
    const View<op::SlopeSums> sums{ofWindows.data<op::SlopeSums>(), size};
    worker.fill(field.grid(), [sums, shifts = field.grid()](int x, int y) { return shifts(x, y) + sums(x, y).step(); });
    field.values = blurred(worker, field.values, 2, op.sigma / spacing / 2);
  }
  return field;
}

}  // namespace cellreel::cpu
#endif
