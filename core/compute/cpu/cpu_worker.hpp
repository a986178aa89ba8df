#pragma once

#include <vector>

#include "core/base/buffer_pool.hpp"
#include "core/base/parallel.hpp"
#include "core/base/stopwatch.hpp"
#include "core/compute/worker.hpp"

namespace cellreel::cpu {

/// Vector loops may read or write this many elements past the end of a scratch row.
constexpr int vectorSlack = 64;

struct Tile {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;
};

/// Copies a tile and `margin` repeated pixels around it into rows `stride` apart.
template <class From, class To>
void copyWithMargin(View<const From> in, Tile tile, int margin, To* out, std::ptrdiff_t stride) {
  const int width = tile.width + 2 * margin;
  const int left = tile.left - margin;
  const int begin = clamped(-left, 0, width);
  const int end = clamped(in.size.width - left, begin, width);
  for (int y = 0; y < tile.height + 2 * margin; ++y, out += stride) {
    const From* row = in.row(clamped(tile.top - margin + y, 0, in.size.height - 1));
    for (int x = 0; x < begin; ++x) out[x] = static_cast<To>(row[0]);
    for (int x = begin; x < end; ++x) out[x] = static_cast<To>(row[left + x]);
    for (int x = end; x < width; ++x) out[x] = static_cast<To>(row[in.size.width - 1]);
  }
}

class CpuWorker final : public Worker {
 public:
  CpuWorker(const KernelTable& kernels, std::shared_ptr<BufferPool> pool, int threads, Priority priority);

  Frame allocate(Size size, PixelType type) override;
  void clear(const Frame& frame) override;
  Frame allocateForUpload(Size size, PixelType type) override { return allocate(size, type); }
  Frame upload(const Frame& frame) override { return frame; }
  void copy(const Frame& from, const Frame& to) override { std::memcpy(to.data(), from.data(), from.bytes()); }
  Frame download(const Frame& frame) override { return frame; }
  int mark() override;
  double elapsedMs(int fromMark, int toMark) override { return marksMs_[toMark] - marksMs_[fromMark]; }
  void forgetMarks() override { marksMs_.clear(); }
  void finish() override {}

  static constexpr bool isGpu = false;
  using TensorNumber = float;

  int threads() const { return threads_; }

  /// Covers `size` with tiles of at most `tileSize`, in parallel, and checks for cancellation before each.
  void forEachTile(Size size, Size tileSize, const std::function<void(Tile)>& body) const;
  /// Tiles of whole rows.
  void forEachBand(Size size, const std::function<void(Tile)>& body) const;

  /// Calls `body(x, row)` for each pixel. The calls may meet only through atomics, so that they can be vectorised.
  template <class Body>
  void forEachPixel(Size size, const Body& body) const {
    forEachBand(size, [&](Tile band) {
#ifdef __x86_64__
      if (hasAvx2_) {
        visitWithAvx2(band, body);
        return;
      }
#endif
      visit(band, body);
    });
  }

  /// Sets each pixel to `rule(x, y)`.
  template <class T, class Rule>
  void fill(View<T> out, const Rule& rule) const {
    forEachPixel(out.size, [=](int x, int y) { out(x, y) = rule(x, y); });
  }

 protected:
  void execute(const std::function<void()>& work) override { arena_.execute(work); }
  Frame startFetching(const Frame& table) override { return table; }

 private:
  template <class Body>
  static void visit(Tile band, const Body& shared) {
    const Body body = shared;  // a local copy cannot alias the pixels that it writes
    for (int y = band.top; y < band.top + band.height; ++y) {
#ifndef __clang__
#pragma GCC ivdep
#endif
      for (int x = 0; x < band.width; ++x) body(x, y);
    }
  }

#ifdef __x86_64__
  template <class Body>
  [[gnu::target("avx2"), gnu::flatten]] static void visitWithAvx2(Tile band, const Body& body) {
    visit(band, body);
  }
#endif

  std::shared_ptr<BufferPool> pool_;
  int threads_;
  bool hasAvx2_;
  Arena arena_;
  Stopwatch clock_;
  std::vector<double> marksMs_;
};

}  // namespace cellreel::cpu
