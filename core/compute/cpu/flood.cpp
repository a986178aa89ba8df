#include <array>
#include <queue>
#include <ranges>

#include "core/compute/cpu/kernels.hpp"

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
    copyWithWalls(op_.levels, levels_);
    copyWithWalls(op_.floors, floors_);
    for (int y = 0; y < rows_; ++y) listOpenings(y);
    for (const Opening& opening : openings_) scan(opening, 1);
    for (const Opening& opening : std::views::reverse(openings_)) scan(opening, -1);
    for (const auto [first, end] : openings_)
      for (int pixel = first; pixel < end; ++pixel)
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
    for (const auto [first, end] : openings_)
      std::copy(levels_ + first, levels_ + end,
                &op_.levels.template view<u32>()(first % stride_ - wall, top_ + first / stride_ - wall));
  }

 private:
  static constexpr int wall = 2;

  /// A stretch of a row without walls. In a sparse mask these are few, and nothing else can change.
  struct Opening {
    int first = 0;
    int end = 0;
  };

  void copyWithWalls(const Frame& from, u32* to) const {
    std::fill(to, to + indexOf(0, 0), op::Flood::dry);
    for (int y = 0; y < rows_; ++y)
      std::fill_n(std::copy_n(from.view<u32>().row(top_ + y), width_, to + indexOf(0, y)), 2 * wall, op::Flood::dry);
    std::fill(to + indexOf(0, rows_), to + indexOf(-wall, rows_ + wall), op::Flood::dry);
  }

  void listOpenings(int y) {
    // A seed may lie on a wall.
    const auto isOpen = [&](int pixel) { return lesser(floors_[pixel], levels_[pixel]) != op::Flood::dry; };
    const int rowEnd = indexOf(width_, y);
    for (int pixel = indexOf(0, y); pixel < rowEnd; ++pixel) {
      const int first = pixel;
      while (isOpen(pixel)) ++pixel;
      if (pixel > first) openings_.push_back({first, pixel});
    }
  }

  int indexOf(int x, int y) const { return (y + wall) * stride_ + x + wall; }
  void enqueue(int pixel) { queue_.push(static_cast<u64>(levels_[pixel]) << 32U | static_cast<u32>(pixel)); }
  u32 reachedAt(int pixel, int offset) const {
    const bool diagonal = std::abs(offset) != 1 && std::abs(offset) != stride_;
    return op::reachedFromOne(op_.rule(), levels_[pixel], diagonal, floors_[pixel + offset]);
  }
  bool lowers(int pixel, int offset) const { return reachedAt(pixel, offset) < levels_[pixel + offset]; }

  /// Down and to the right, or up and to the left.
  void scan(Opening opening, int direction) {
    u32* levels = levels_;
    const u32* floors = floors_;
    const int back = direction * stride_;
    const auto rule = op_.rule();
    u32 last = op::Flood::dry;
    for (int pixel = direction > 0 ? opening.first : opening.end - 1, left = opening.end - opening.first; left > 0;
         pixel += direction, --left) {
      const u32 corner = lesser(levels[pixel - back - 1], levels[pixel - back + 1]);
      last = levels[pixel] =
          lesser(levels[pixel], rule.reached(lesser(last, levels[pixel - back]), corner, floors[pixel]));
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
  std::vector<Opening> openings_;
  std::priority_queue<u64, std::vector<u64>, std::greater<>> queue_;
};

template <class Op>
Frame spreadWith(CpuWorker& worker, const Op& op) {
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

Frame flood(CpuWorker& worker, const op::Flood& op) {
  return spreadWith(worker, op);
}

Frame travel(CpuWorker& worker, const op::Travel& op) {
  return spreadWith(worker, op);
}

}  // namespace cellreel::cpu
