#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "core/compute/cpu/kernels.hpp"
#include "core/compute/ops/median_networks.hpp"
#include "core/compute/ops/pixel_ops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/compute/cpu/median.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cellreel::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

struct Order {
  template <class V>
  static void sort(V& a, V& b) {
    const V low = hn::Min(a, b);
    b = hn::Max(a, b);
    a = low;
  }
};

/// One 3×3 pass over `width` × `height` pixels whose neighbours are all present.
template <class T>
HWY_FLATTEN void median3Pass(const T* in, T* out, int width, int height, std::ptrdiff_t stride) {
  const hn::ScalableTag<T> d;
  using V = hn::Vec<decltype(d)>;
  const auto sortedRow = [&](const T* at) HWY_ATTR {
    network::Sorted3<V> row{hn::LoadU(d, at - 1), hn::LoadU(d, at), hn::LoadU(d, at + 1)};
    network::sort3<Order>(row.low, row.middle, row.high);
    return row;
  };
  for (int x = 0; x < width; x += static_cast<int>(hn::Lanes(d))) {
    auto above = sortedRow(in + x - stride);
    auto level = sortedRow(in + x);
    for (int y = 0; y < height; ++y) {
      const auto below = sortedRow(in + x + (y + 1) * stride);
      V median;
      network::medianOf9<Order>(above, level, below, median);
      hn::StoreU(median, d, out + x + y * stride);
      above = level;
      level = below;
    }
  }
}

/// A mirrored border stays mirrored under a 3×3 median and equals the repeated one, so the passes need no border code.
template <class T>
void repeatMedian3(View<const T> in, View<T> out, Tile tile, int repeat) {
  const int width = tile.width + 2 * repeat;
  const int height = tile.height + 2 * repeat;
  const std::ptrdiff_t stride = width + vectorSlack;
  std::vector<T> from(stride * height);
  std::vector<T> to(from.size());
  for (int y = 0; y < height; ++y) {
    const T* row = in.row(mirrored(tile.top - repeat + y, in.size.height));
    T* copy = &from[y * stride + repeat];
    std::copy_n(row + tile.left, tile.width, copy);
    for (int x = 1; x <= repeat; ++x) {
      copy[-x] = row[mirrored(tile.left - x, in.size.width)];
      copy[tile.width - 1 + x] = row[mirrored(tile.left + tile.width - 1 + x, in.size.width)];
    }
  }
  for (int pass = 1; pass <= repeat; ++pass) {
    median3Pass(&from[pass * stride + pass], &to[pass * stride + pass], width - 2 * pass, height - 2 * pass, stride);
    from.swap(to);
  }
  for (int y = 0; y < tile.height; ++y)
    std::copy_n(&from[(y + repeat) * stride + repeat], tile.width, &out(tile.left, tile.top + y));
}

template <class T>
HWY_FLATTEN void median27(const std::vector<Frame>& frames, View<T> out, Tile tile) {
  const hn::ScalableTag<T> d;
  using V = hn::Vec<decltype(d)>;
  const std::ptrdiff_t stride = tile.width + 2 + vectorSlack;
  const std::ptrdiff_t plane = stride * (tile.height + 3);  // an odd height is rounded up
  std::vector<T> in(3 * plane);
  std::vector<T> result(plane);
  for (int t = 0; t < 3; ++t) copyWithMargin(frames[t].view<const T>(), tile, 1, &in[t * plane], stride);
  const auto sortedRow = [&](const T* at, V(&row)[9]) HWY_ATTR {
    for (int tap = 0; tap < 9; ++tap) row[tap] = hn::LoadU(d, at + tap / 3 * plane + tap % 3);
    network::sort9<Order>(row);
  };
  for (int x = 0; x < tile.width; x += static_cast<int>(hn::Lanes(d))) {
    V rows[4][9];
    sortedRow(&in[x], rows[0]);
    sortedRow(&in[x + stride], rows[1]);
    for (int y = 0; y < tile.height; y += 2) {
      const int newer = (y + 2) % 4;
      sortedRow(&in[x + (y + 2) * stride], rows[newer]);
      sortedRow(&in[x + (y + 3) * stride], rows[newer + 1]);
      V upper;
      V lower;
      network::twoMediansOf27<Order>(rows[2 - newer], rows[3 - newer], rows[newer], rows[newer + 1], upper, lower);
      hn::StoreU(upper, d, &result[x + y * stride]);
      hn::StoreU(lower, d, &result[x + (y + 1) * stride]);
    }
  }
  for (int y = 0; y < tile.height; ++y) std::copy_n(&result[y * stride], tile.width, &out(tile.left, tile.top + y));
}

/// Any window: each lane finds its median bit by bit, by counting the keys below a trial value.
template <class T>
void medianByBisection(const std::vector<Frame>& frames, int radius, View<T> out, Tile tile) {
  using Key = std::conditional_t<std::is_same_v<T, float>, u32, u16>;
  using Signed = std::make_signed_t<Key>;  // only signed comparisons are single instructions everywhere
  constexpr Key topBit = Key{1} << (8 * sizeof(Key) - 1);
  const hn::ScalableTag<Signed> d;
  const int side = 2 * radius + 1;
  const std::ptrdiff_t stride = tile.width + 2 * radius + vectorSlack;
  const std::ptrdiff_t plane = stride * (tile.height + 2 * radius);
  std::vector<T> values(plane);
  std::vector<Signed> keys(plane * frames.size());
  std::vector<int> taps;
  for (std::size_t t = 0; t < frames.size(); ++t) {
    copyWithMargin(frames[t].view<const T>(), tile, radius, values.data(), stride);
    std::transform(values.begin(), values.end(), &keys[t * plane], [](T value) {
      if constexpr (std::is_same_v<T, float>)
        return static_cast<Signed>(orderedKey(value) ^ topBit);
      else
        return static_cast<Signed>(value ^ topBit);
    });
    for (int tap = 0; tap < side * side; ++tap)
      taps.push_back(static_cast<int>(t * plane + tap / side * stride + tap % side));
  }
  // Two vectors at a time hide the latency of the counts.
  const int lanes = static_cast<int>(hn::Lanes(d));
  const auto half = hn::Set(d, static_cast<Signed>(taps.size() / 2));
  std::vector<Signed> found(stride);
  for (int y = 0; y < tile.height; ++y) {
    for (int x = 0; x < tile.width; x += 2 * lanes) {
      const Signed* corner = &keys[y * stride + x];
      auto first = hn::Set(d, static_cast<Signed>(topBit));
      auto second = first;
      for (Key bit = topBit; bit != 0; bit >>= 1U) {
        const auto firstTrial = hn::Xor(first, hn::Set(d, static_cast<Signed>(bit)));
        const auto secondTrial = hn::Xor(second, hn::Set(d, static_cast<Signed>(bit)));
        auto firstBelow = hn::Zero(d);
        auto secondBelow = hn::Zero(d);
        for (const int tap : taps) {
          firstBelow = hn::Sub(firstBelow, hn::VecFromMask(d, hn::Lt(hn::LoadU(d, corner + tap), firstTrial)));
          secondBelow =
              hn::Sub(secondBelow, hn::VecFromMask(d, hn::Lt(hn::LoadU(d, corner + tap + lanes), secondTrial)));
        }
        first = hn::IfThenElse(hn::Gt(firstBelow, half), first, firstTrial);
        second = hn::IfThenElse(hn::Gt(secondBelow, half), second, secondTrial);
      }
      hn::StoreU(first, d, &found[x]);
      hn::StoreU(second, d, &found[x + lanes]);
    }
    std::transform(found.begin(), found.begin() + tile.width, &out(tile.left, tile.top + y), [](Signed key) {
      if constexpr (std::is_same_v<T, float>)
        return fromOrderedKey(static_cast<Key>(key) ^ topBit);
      else
        return static_cast<T>(static_cast<Key>(key) ^ topBit);
    });
  }
}

void repeatedMedianTile(const op::RepeatedMedian3& op, const Frame& result, Tile tile) {
  if (result.type() == PixelType::F32)
    repeatMedian3(op.input.view<const float>(), result.view<float>(), tile, op.repeat);
  else if (result.type() == PixelType::U16)
    repeatMedian3(op.input.view<const u16>(), result.view<u16>(), tile, op.repeat);
  else
    repeatMedian3(op.input.view<const u8>(), result.view<u8>(), tile, op.repeat);
}

template <class T>
void medianTileAs(const op::Median& op, const Frame& result, Tile tile) {
  if (op.radius == 1 && op.frames.size() == 3)
    median27(op.frames, result.view<T>(), tile);
  else
    medianByBisection(op.frames, op.radius, result.view<T>(), tile);
}

void medianTile(const op::Median& op, const Frame& result, Tile tile) {
  if (result.type() == PixelType::F32)
    medianTileAs<float>(op, result, tile);
  else if (result.type() == PixelType::U16)
    medianTileAs<u16>(op, result, tile);
  else
    medianTileAs<u8>(op, result, tile);
}

}  // namespace cellreel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cellreel::cpu {
namespace {

HWY_EXPORT(repeatedMedianTile);
HWY_EXPORT(medianTile);

/// OpenCV has a network for 5×5, and a constant-time method for bytes.
template <class T>
void medianFromOpenCv(const op::Median& op, const Frame& result, Tile tile) {
  cv::Mat_<T> padded(tile.height + 2 * op.radius, tile.width + 2 * op.radius);
  copyWithMargin(op.frames.front().view<const T>(), tile, op.radius, padded[0], padded.cols);
  cv::Mat_<T> filtered;
  cv::medianBlur(padded, filtered, 2 * op.radius + 1);
  for (int y = 0; y < tile.height; ++y)
    std::copy_n(&filtered(y + op.radius, op.radius), tile.width, &result.view<T>()(tile.left, tile.top + y));
}

}  // namespace

Frame repeatedMedian(CpuWorker& worker, const op::RepeatedMedian3& op) {
  constexpr int passesPerVisit = 10;  // more would spend the gain on the margin
  Frame result = op.input;
  for (int left = op.repeat; left > 0; left -= passesPerVisit) {
    const op::RepeatedMedian3 visit{result, lesser(left, passesPerVisit)};
    result = worker.allocate(result.size(), result.type());
    worker.forEachTile(result.size(), {256, 96},
                       [&](Tile tile) { HWY_DYNAMIC_DISPATCH(repeatedMedianTile)(visit, result, tile); });
  }
  return result;
}

Frame median(CpuWorker& worker, const op::Median& op) {
  const PixelType type = op.frames.front().type();
  Frame result = worker.allocate(op.frames.front().size(), type);
  if (op.frames.size() == 1 && (op.radius == 2 || type == PixelType::U8)) {
    worker.forEachTile(result.size(), {512, 128}, [&](Tile tile) {
      if (type == PixelType::F32)
        medianFromOpenCv<float>(op, result, tile);
      else if (type == PixelType::U16)
        medianFromOpenCv<u16>(op, result, tile);
      else
        medianFromOpenCv<u8>(op, result, tile);
    });
  } else {
    worker.forEachTile(result.size(), {256, 32},
                       [&](Tile tile) { HWY_DYNAMIC_DISPATCH(medianTile)(op, result, tile); });
  }
  return result;
}

}  // namespace cellreel::cpu
#endif
