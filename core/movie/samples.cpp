#include "core/movie/samples.hpp"

#include <array>

namespace cellreel {
namespace {

template <class From, class To>
void load(const std::byte* samples, std::size_t strideBytes, int count, To* out) {
  const auto loadEvery = [&](std::size_t stride) {
    for (int i = 0; i < count; ++i) {
      From value;
      std::memcpy(&value, samples + i * stride, sizeof value);
      out[i] = static_cast<To>(value);
    }
  };
  // A constant stride lets the compiler vectorise the usual case.
  if (strideBytes == sizeof(From))
    loadEvery(sizeof(From));
  else
    loadEvery(strideBytes);
}

}  // namespace

std::string nameOf(SampleType type) {
  constexpr std::array names{"uint8", "uint16", "uint32", "int8", "int16", "int32", "float32", "float64"};
  return names.at(static_cast<std::size_t>(type));
}

std::size_t bytesPerSample(SampleType type) {
  constexpr std::array<std::size_t, 8> sizes{1, 2, 4, 1, 2, 4, 4, 8};
  return sizes.at(static_cast<std::size_t>(type));
}

PixelType loadedType(SampleType type) {
  return type == SampleType::UInt8 || type == SampleType::UInt16 ? PixelType::U16 : PixelType::F32;
}

void loadSamples(const void* samples, SampleType type, std::size_t strideBytes, int count, const Frame& frame, int x,
                 int y) {
  const auto* bytes = static_cast<const std::byte*>(samples);
  const auto as = [&]<class From, class To>(From, To) {
    load<From>(bytes, strideBytes, count, &frame.view<To>()(x, y));
  };
  switch (type) {
    case SampleType::UInt8:
      as(u8{}, u16{});
      break;
    case SampleType::UInt16:
      as(u16{}, u16{});
      break;
    case SampleType::UInt32:
      as(u32{}, float{});
      break;
    case SampleType::Int8:
      as(std::int8_t{}, float{});
      break;
    case SampleType::Int16:
      as(std::int16_t{}, float{});
      break;
    case SampleType::Int32:
      as(std::int32_t{}, float{});
      break;
    case SampleType::Float32:
      as(float{}, float{});
      break;
    case SampleType::Float64:
      as(double{}, float{});
      break;
  }
}

}  // namespace cellreel
