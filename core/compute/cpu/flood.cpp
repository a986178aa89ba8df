#include <array>
#include <queue>

#include "core/compute/cpu/cpu_worker.hpp"
#include "core/compute/cpu/kernel_families.hpp"
#include "core/compute/ops/flood_ops.hpp"

namespace cellreel::cpu {
namespace {

/// One thread's rows, with walls around them. Two scans do most of the work, and the rest goes lowest level first, so
/// that no pixel changes twice.
template <class Op>
class FloodBand {
 public:
  FloodBand(CpuWorker& worker, const Op& op, int top, int rows)
      : op_(op),
        top_(top),
        rows_(rows),
        width_(op.levels.width()),
        stride_(width_ + 2 * wall),
        levelFrame_(worker.allocate({stride_, rows + 2 * wall}, PixelType::U32)),
        floorFrame_(worker.allocate(levelFrame_.size(), PixelType::U32)),
        levels_(levelFrame_.data<u32>()),
        floors_(floorFrame_.data<u32>()) {}

  void start() {
    for (const auto& [from, to] : {std::pair{op_.levels, levelFrame_}, {op_.floors, floorFrame_}}) {
      std::ranges::fill(to.template values<u32>(), op::Flood::dry);
      for (int y = 0; y < rows_; ++y)
        std::copy_n(from.template view<u32>().row(top_ + y), width_, to.template data<u32>() + indexOf(0, y));
    }
    for (int y = 0; y < rows_; ++y) scanRow(y, 1);
    for (int y = rows_ - 1; y >= 0; --y) scanRow(y, -1);
    for (int y = 0; y < rows_; ++y)
      for (int pixel = indexOf(0, y); pixel < indexOf(width_, y); ++pixel)
        if (lowers(pixel, 1) || lowers(pixel, stride_ - 1) || lowers(pixel, stride_) || lowers(pixel, stride_ + 1))
          enqueue(pixel);
  }

  void settle(const std::stop_token& stop) {
    const std::array offsets{-stride_ - 1, -stride_, -stride_ + 1, -1, 1, stride_ - 1, stride_, stride_ + 1};
    std::vector<int> lake;
    while (!queue_.empty()) {
      throwIfStopped(stop);
      const auto level = static_cast<u32>(queue_.top() >> 32U);
      if (const auto pixel = static_cast<u32>(queue_.top()); levels_[pixel] == level)
        lake.push_back(static_cast<int>(pixel));
      queue_.pop();
      while (!lake.empty()) {
        const int pixel = lake.back();
        lake.pop_back();
        for (const int offset : offsets) {
          const u32 reached = reachedAt(pixel, offset);
          if (reached >= levels_[pixel + offset]) continue;
          levels_[pixel + offset] = reached;
          if (reached == level)
            lake.push_back(pixel + offset);
          else
            enqueue(pixel + offset);
        }
      }
    }
  }

  /// Copies the adjoining row of the band above or below into the wall, and says whether it had changed.
  bool hear(const FloodBand& other) {
    const bool above = other.top_ < top_;
    const u32* heard = other.levels_ + other.indexOf(0, above ? other.rows_ - 1 : 0);
    for (int x = 0; x < width_; ++x) {
      const int pixel = indexOf(x, above ? -1 : rows_);
      if (std::exchange(levels_[pixel], heard[x]) != heard[x]) enqueue(pixel);
    }
    return !queue_.empty();
  }

  void finish() const {
    for (int y = 0; y < rows_; ++y)
      std::copy_n(levels_ + indexOf(0, y), width_, op_.levels.template view<u32>().row(top_ + y));
  }

 private:
  static constexpr int wall = 2;

  int indexOf(int x, int y) const { return (y + wall) * stride_ + x + wall; }
  void enqueue(int pixel) { queue_.push(static_cast<u64>(levels_[pixel]) << 32U | static_cast<u32>(pixel)); }
  u32 reachedAt(int pixel, int offset) const {
    const bool diagonal = std::abs(offset) != 1 && std::abs(offset) != stride_;
    return op::reachedFromOne(op_.rule(), levels_[pixel], diagonal, floors_[pixel + offset]);
  }
  bool lowers(int pixel, int offset) const { return reachedAt(pixel, offset) < levels_[pixel + offset]; }

  void scanRow(int y, int direction) {
    u32* row = levels_ + indexOf(0, y);
    const u32* before = levels_ + indexOf(0, y - direction);
    const u32* floors = floors_ + indexOf(0, y);
    const auto rule = op_.rule();
    u32 last = op::Flood::dry;
    for (int x = direction > 0 ? 0 : width_ - 1, left = width_; left > 0; x += direction, --left) {
      const u32 corner = lesser(before[x - 1], before[x + 1]);
      last = row[x] = lesser(row[x], rule.reached(lesser(last, before[x]), corner, floors[x]));
    }
  }

  const Op& op_;
  int top_;
  int rows_;
  int width_;
  int stride_;
  Frame levelFrame_;
  Frame floorFrame_;
  u32* levels_;
  u32* floors_;
  std::priority_queue<u64, std::vector<u64>, std::greater<>> queue_;
};

template <class Op>
Frame flood(CpuWorker& worker, const Op& op) {
  constexpr int fewestRows = 32;
  const int height = op.levels.height();
  const int rows = greater(fewestRows, divideUp(height, worker.threads()));
  std::vector<FloodBand<Op>> bands;
  for (int top = 0; top < height; top += rows) bands.emplace_back(worker, op, top, lesser(rows, height - top));
  const auto count = static_cast<int>(bands.size());
  parallelFor(count, [&](int band) { bands[band].start(); });
  for (bool unsettled = true; unsettled;) {
    parallelFor(count, [&](int band) { bands[band].settle(worker.stopToken()); });
    unsettled = false;
    for (int band = 1; band < count; ++band) {
      unsettled = bands[band].hear(bands[band - 1]) || unsettled;
      unsettled = bands[band - 1].hear(bands[band]) || unsettled;
    }
  }
  parallelFor(count, [&](int band) { bands[band].finish(); });
  return op.levels;
}

}  // namespace

void addFloodKernel(KernelTable& table) {
  table.add(flood<op::Flood>);
  table.add(flood<op::Travel>);
}

}  // namespace cellreel::cpu
