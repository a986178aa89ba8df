#include "core/formats/demo/demo.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"

namespace cellreel {
namespace {

/// Nearly normal: the sum of four uniform numbers, scaled to a variance of 1.
float noiseAt(u64 index) {
  const u64 bits = mixBits(index * 0x9E3779B97F4A7C15ULL);
  const auto sum =
      static_cast<int>((bits & 0xFFFFU) + (bits >> 16U & 0xFFFFU) + (bits >> 32U & 0xFFFFU) + (bits >> 48U));
  return static_cast<float>(sum - 131070) / 37837.F;
}

}  // namespace

Demo::Demo(Size size, Camera camera, Calibration calibration) : camera_(camera) {
  info_.size = size;
  info_.frames = length;
  info_.calibration = calibration;
}

std::pair<Frame, Frame> Demo::scene(Plane plane) const {
  const Frame signal = Frame::onHost(info_.size, PixelType::F32);
  const Frame labels = Frame::onHost(info_.size, PixelType::U32);
  std::memset(signal.data(), 0, signal.bytes());
  std::memset(labels.data(), 0, labels.bytes());
  draw(plane, signal.view<float>(), labels.view<u32>());
  return {signal, labels};
}

Frame Demo::trueLabels(int time, int channel) const {
  const auto zStep = static_cast<float>(info_.calibration.zStepInPixels().value_or(1));
  Frame labels = Frame::onHost({info_.size.width, info_.size.height, info_.slices, zStep}, PixelType::U32);
  for (int z = 0; z < info_.slices; ++z)
    std::memcpy(labels.slice(z).data(), scene({time, channel, z}).second.data(), labels.slice(z).bytes());
  return labels;
}

void Demo::read(Plane plane, const Frame& frame) const {
  const Frame drawn = scene(plane).first;
  const auto signal = drawn.view<const float>();
  const auto out = frame.view<u16>();
  const Size size = info_.size;
  parallelFor(size.height, [&](int y) {
    for (int x = 0; x < size.width; ++x) {
      // The lamp is off centre, and the far corner gets about half its light.
      const float across = static_cast<float>(x) / static_cast<float>(size.width) - 0.4F;
      const float down = static_cast<float>(y) / static_cast<float>(size.height) - 0.42F;
      const float lit = signal(x, y) / (1 + 1.3F * (across * across + down * down));
      const float spread = std::sqrt(camera_.readNoise * camera_.readNoise + camera_.shotVariance * lit);
      const float noise = noiseAt((seed_ * info_.planeCount() + info_.numberOf(plane)) * size.pixels() +
                                  static_cast<u64>(y) * size.width + x + 1);
      out(x, y) = static_cast<u16>(clamped(camera_.offset + lit + spread * noise, 0.F, 65535.F));
    }
  });
}

bool isDemoName(std::string_view location) {
  return location.starts_with("demo:");
}

std::shared_ptr<const Demo> makeDemo(std::string_view name, Size size, std::optional<int> position) {
  if (name == plateDemoName) return makePlateDemo(position);
  if (name == "demo:sheet") return makeSheetDemo(size);
  if (name == "demo:nuclei") return makeNucleiDemo(size);
  if (name == "demo:foci") return makeFociDemo(size);
  if (name == "demo:wound") return makeWoundDemo(size);
  if (name == "demo:calcium") return makeCalciumDemo(size);
  if (name == "demo:colony") return makeColonyDemo(size);
  if (name == "demo:embryo") return makeEmbryoDemo();
  throw InputError(fmt::format("There is no demo '{}'. Choose {}.", name, demoNames));
}

}  // namespace cellreel
