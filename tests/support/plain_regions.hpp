#pragma once

#include <array>
#include <deque>

#include "tests/support/plain.hpp"

// Plain, serial code for what spreads from pixel to pixel.
namespace cellreel::test {

/// Above, left, right, below, and then the corners in raster order.
constexpr std::array<std::pair<int, int>, 8> neighbourSteps{
    {{0, -1}, {-1, 0}, {1, 0}, {0, 1}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}}};

template <class Visit>
void forEachNeighbour(Size size, int x, int y, int connectivity, const Visit& visit) {
  for (const auto& [dx, dy] : std::span(neighbourSteps).first(connectivity))
    if (size.contains(x + dx, y + dy)) visit(x + dx, y + dy);
}

inline Frame plainComponents(Size size, const PixelRule& inside, int connectivity) {
  Frame result = constantFrame(size, PixelType::U32, 0);
  const auto labels = result.view<u32>();
  u32 count = 0;
  for (int start = 0; start < static_cast<int>(size.pixels()); ++start) {
    std::vector<std::pair<int, int>> open;
    const auto take = [&](int x, int y) {
      if (labels(x, y) != 0 || inside(x, y) == 0) return;
      labels(x, y) = count + 1;
      open.emplace_back(x, y);
    };
    take(start % size.width, start / size.width);
    if (open.empty()) continue;
    while (!open.empty()) {
      const auto [x, y] = open.back();
      open.pop_back();
      forEachNeighbour(size, x, y, connectivity, take);
    }
    ++count;
  }
  return result;
}

/// A mask of about `share` of the pixels, as grey values for `cutAtZero` to turn into one.
inline Frame speckles(Size size, double share, int seed = 1) {
  const Frame noise = randomFrame(size, PixelType::U16, seed, 1000);
  return makeFrame(size, PixelType::U16,
                   [&](int x, int y) { return noise.floats()(x, y) < 1000 * share ? maskOn : 0; });
}

inline std::string cutAtZero() {
  return R"({"type": "threshold", "method": "manual", "id": "mask"}, )";
}

/// One corridor of `maskOn` that winds from the top left corner to the middle.
inline Frame spiral(int side) {
  Frame frame = constantFrame({side, side}, PixelType::U16, 0);
  const auto path = frame.view<u16>();
  int x = 0;
  int y = 0;
  int dx = 1;
  int dy = 0;
  path(0, 0) = maskOn;
  for (int leg = 0, length = side - 1; length > 0; ++leg, length -= leg >= 3 && leg % 2 == 1 ? 2 : 0) {
    for (int step = 0; step < length; ++step) path(x += dx, y += dy) = maskOn;
    std::tie(dx, dy) = std::pair(-dy, dx);
  }
  return frame;
}

/// Vincent's hybrid reconstruction by dilation (1993): a scan each way, then a queue. `marker` lies under `mask`.
template <class T>
std::vector<T> vincentReconstruction(View<const T> marker, View<const T> mask) {
  const Size size = mask.size;
  const int stride = size.width + 2;
  std::vector<T> level(size.padded(1).pixels(), std::numeric_limits<T>::lowest());
  std::vector<T> limit = level;
  for (int y = 0; y < size.height; ++y) {
    std::copy_n(marker.row(y), size.width, &level[(y + 1) * stride + 1]);
    std::copy_n(mask.row(y), size.width, &limit[(y + 1) * stride + 1]);
  }
  const std::array later{1, stride - 1, stride, stride + 1};
  const auto raise = [&](int pixel, int direction) {
    T highest = level[pixel];
    for (const int offset : later) highest = std::max(highest, level[pixel + direction * offset]);
    level[pixel] = std::min(highest, limit[pixel]);
  };
  const auto raises = [&](int pixel, int other) { return level[other] < level[pixel] && level[other] < limit[other]; };
  const int last = size.height * stride + size.width;
  for (int pixel = stride + 1; pixel <= last; ++pixel) raise(pixel, -1);
  std::deque<int> queue;
  for (int pixel = last; pixel > stride; --pixel) {
    raise(pixel, 1);
    if (std::ranges::any_of(later, [&](int offset) { return raises(pixel, pixel + offset); })) queue.push_back(pixel);
  }
  for (; !queue.empty(); queue.pop_front())
    for (const int offset : later)
      for (const int other : {queue.front() - offset, queue.front() + offset}) {
        if (!raises(queue.front(), other)) continue;
        level[other] = std::min(level[queue.front()], limit[other]);
        queue.push_back(other);
      }
  std::vector<T> result(size.pixels());
  for (int y = 0; y < size.height; ++y) std::copy_n(&level[(y + 1) * stride + 1], size.width, &result[y * size.width]);
  return result;
}

}  // namespace cellreel::test
