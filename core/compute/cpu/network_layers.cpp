#include <algorithm>

#include "core/compute/cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/compute/cpu/network_layers.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// It needs the two above.
#include <hwy/contrib/math/math-inl.h>

// The network's layers that are no convolutions.
HWY_BEFORE_NAMESPACE();
namespace cellreel::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// As `NetworkPlane::at` gives it.
void readRow(const op::NetworkPlane& plane, int left, int row, int width, float* out) {
  const op::PixelMap map = plane.toFrame;
  const FloatView frame = plane.frame;
  const bool isUnscaled = map.isIdentity();
  for (int x = 0; x < width; ++x) {
    const auto across = static_cast<float>(left + x);
    const auto down = static_cast<float>(row);
    out[x] = isUnscaled ? frame.nearest(left + x, row)
                        : op::interpolate(frame, map.mapX(across, down), map.mapY(across, down));
  }
  if (plane.gain == 0) return;
  const hn::ScalableTag<float> d;
  for (int x = 0; x < width; x += static_cast<int>(hn::Lanes(d))) {
    const auto value = (hn::LoadU(d, out + x) - hn::Set(d, plane.centre)) * hn::Set(d, plane.gain);
    const auto size = hn::Min(hn::Abs(value), hn::Set(d, 1e3F));
    hn::StoreU(hn::CopySign(hn::Log(d, size + hn::Sqrt(size * size + hn::Set(d, 1))), value), d, out + x);
  }
}

void fillBlocks(const op::ToBlocks& op, View<float> blocks, Tile band) {
  const int width = op.box.size.width;
  std::vector<float> line(width + vectorSlack);
  for (int y = band.top; y < band.top + band.height; ++y) {
    std::fill_n(blocks.row(y), blocks.size.width, 0);
    for (int part = 0; part < 4; ++part) {
      const op::NetworkPlane& plane = part < 2 ? op.first : op.second;
      if (plane.frame.data == nullptr) continue;
      readRow(plane, op.box.left, op.box.top + 2 * y + part % 2, width, line.data());
      for (int x = 0; x < width; x += 2) std::copy_n(&line[x], 2, &blocks(8 * x + 2 * part, y));
    }
  }
}

using Channels = hn::CappedTag<float, 16>;
constexpr int lanes = static_cast<int>(hn::MaxLanes(Channels()));

void poolRow(const float* upper, const float* lower, int channels, int floats, float* out) {
  const Channels d;
  for (int pixel = 0; pixel < floats; pixel += channels)
    for (int at = pixel; at < pixel + channels; at += lanes) {
      const auto left = hn::Max(hn::LoadU(d, upper + pixel + at), hn::LoadU(d, lower + pixel + at));
      const auto right =
          hn::Max(hn::LoadU(d, upper + pixel + at + channels), hn::LoadU(d, lower + pixel + at + channels));
      hn::StoreU(hn::Max(left, right), d, out + at);
    }
}

void passRow(const float* output, int floats, float* gradient) {
  const Channels d;
  for (int at = 0; at < floats; at += lanes)
    hn::StoreU(hn::IfThenElseZero(hn::LoadU(d, output + at) > hn::Zero(d), hn::LoadU(d, gradient + at)), d,
               gradient + at);
}

void addPoolGradientRow(const op::AddPoolGradient& op, int y) {
  const Channels d;
  const int channels = op.input.channels;
  const auto coarse = op.coarseGradient.values.view<const float>();
  const auto in = op.input.values.view<const float>();
  const auto fine = op.fineGradient.values.view<float>();
  for (int pixel = 0; pixel < coarse.size.width; pixel += channels)
    for (int at = pixel; at < pixel + channels; at += lanes) {
      const auto placeIn = [&](auto view, int tap) { return &view(pixel + at + tap % 2 * channels, 2 * y + tap / 2); };
      auto best = hn::LoadU(d, placeIn(in, 0));
      for (int tap = 1; tap < 4; ++tap) best = hn::Max(best, hn::LoadU(d, placeIn(in, tap)));
      auto left = hn::LoadU(d, &coarse(at, y));
      for (int tap = 0; tap < 4; ++tap) {
        const auto isBest = hn::LoadU(d, placeIn(in, tap)) == best;
        hn::StoreU(hn::LoadU(d, placeIn(fine, tap)) + hn::IfThenElseZero(isBest, left), d, placeIn(fine, tap));
        left = hn::IfThenZeroElse(isBest, left);
      }
    }
}

/// Streaming a result that no cache would hold saves reading its memory first.
void addEnlargedRow(const float* coarse, const float* fine, int channels, int floats, bool streaming, float* out) {
  const Channels d;
  for (int pixel = 0, count = 0; pixel < floats; pixel += channels, coarse += count++ % 2 * channels)
    for (int channel = 0; channel < channels; channel += lanes) {
      const auto sum = hn::LoadU(d, fine + pixel + channel) + hn::LoadU(d, coarse + channel);
      streaming ? hn::Stream(sum, d, out + pixel + channel) : hn::StoreU(sum, d, out + pixel + channel);
    }
  hwy::FlushStream();
}

}  // namespace
}  // namespace cellreel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cellreel::cpu {

namespace {

HWY_EXPORT(fillBlocks);
HWY_EXPORT(poolRow);
HWY_EXPORT(addEnlargedRow);
HWY_EXPORT(passRow);
HWY_EXPORT(addPoolGradientRow);

void forEachRow(const CpuWorker& worker, const op::Tensor& tensor, const std::function<void(int)>& body) {
  worker.forEachBand(tensor.values.size(), [&](Tile band) {
    for (int y = band.top; y < band.top + band.height; ++y) body(y);
  });
}

}  // namespace

op::Tensor pool(CpuWorker& worker, const op::Pool& op) {
  const op::Tensor& input = op.input;
  op::Tensor result = op::allocateHalved(worker, input, input.channels);
  const auto in = input.values.view<const float>();
  const auto out = result.values.view<float>();
  forEachRow(worker, result, [&](int y) {
    HWY_DYNAMIC_DISPATCH(poolRow)(in.row(2 * y), in.row(2 * y + 1), input.channels, out.size.width, out.row(y));
  });
  return result;
}

op::Tensor addEnlarged(CpuWorker& worker, const op::AddEnlarged& op) {
  constexpr std::size_t cachedBytes = std::size_t{16} << 20U;
  op::Tensor result = op::allocateTensor(worker, op.fine.count, op.fine.size, op.fine.channels);
  const auto coarse = op.coarse.values.view<const float>();
  const auto fine = op.fine.values.view<const float>();
  const auto out = result.values.view<float>();
  forEachRow(worker, result, [&](int y) {
    HWY_DYNAMIC_DISPATCH(addEnlargedRow)(coarse.row(y / 2), fine.row(y), result.channels, out.size.width,
                                         result.values.bytes() > cachedBytes, out.row(y));
  });
  return result;
}

op::Tensor passWhereActive(CpuWorker& worker, const op::PassWhereActive& op) {
  const auto gradient = op.gradient.values.view<float>();
  forEachRow(worker, op.gradient, [&](int y) {
    HWY_DYNAMIC_DISPATCH(passRow)(op.output.values.view<const float>().row(y), gradient.size.width, gradient.row(y));
  });
  return op.gradient;
}

op::Tensor addPoolGradient(CpuWorker& worker, const op::AddPoolGradient& op) {
  forEachRow(worker, op.coarseGradient, [&](int y) { HWY_DYNAMIC_DISPATCH(addPoolGradientRow)(op, y); });
  return op.fineGradient;
}

op::Tensor toBlocks(CpuWorker& worker, const op::ToBlocks& op) {
  const Size size{op.box.size.width / 2, op.box.size.height / 2};
  op::Tensor result = op::allocateTensor(worker, op.count, {size.width, size.height / op.count}, 16);
  worker.forEachBand(size, [&](Tile band) { HWY_DYNAMIC_DISPATCH(fillBlocks)(op, result.values.view<float>(), band); });
  return result;
}

}  // namespace cellreel::cpu
#endif
