#include "core/formats/samples.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace cellreel {
namespace {

constexpr std::array<std::string_view, 10> sampleNames{"uint8", "uint16",  "uint32",  "int8",   "int16",
                                                       "int32", "float32", "float64", "uint64", "int64"};

template <class T>
T withBytesReversed(T value) {
  if constexpr (std::is_same_v<T, u16>) return static_cast<u16>(value << 8U | value >> 8U);
  auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
  std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

template <class From, class To>
void loadRow(const char* samples, const SampleGrid& grid, int count, To* out) {
  const auto loadEvery = [&](u64 stride, auto bigEndian) {
    for (int i = 0; i < count; ++i) {
      From value;
      std::memcpy(&value, samples + i * stride, sizeof value);
      out[i] = static_cast<To>(bigEndian ? withBytesReversed(value) : value);
    }
  };
  // A constant stride and byte order let the compiler vectorise the usual cases.
  if (grid.pixelStride != sizeof(From))
    loadEvery(grid.pixelStride, grid.bigEndian);
  else if (grid.bigEndian)
    loadEvery(sizeof(From), std::true_type());
  else
    loadEvery(sizeof(From), std::false_type());
}

template <class From>
void loadRows(const char* samples, const SampleGrid& grid, const Frame& frame, int left, int top) {
  const int count = lesser(grid.size.width, frame.width() - left);
  for (int y = 0; y < lesser(grid.size.height, frame.height() - top); ++y) {
    const char* row = samples + y * grid.rowStride;
    if (frame.type() == PixelType::F32)
      loadRow<From>(row, grid, count, &frame.view<float>()(left, top + y));
    else if constexpr (std::is_same_v<From, u8> || std::is_same_v<From, u16>)
      loadRow<From>(row, grid, count, &frame.view<u16>()(left, top + y));
  }
}

template <class From>
double loadOne(const char* sample, bool bigEndian) {
  From value;
  std::memcpy(&value, sample, sizeof value);
  return static_cast<double>(bigEndian ? withBytesReversed(value) : value);
}

}  // namespace

std::string nameOf(SampleType type) {
  return std::string(sampleNames.at(static_cast<std::size_t>(type)));
}

std::optional<SampleType> sampleTypeNamed(std::string_view name) {
  const auto* found = std::ranges::find(sampleNames, name);
  return found == sampleNames.end() ? std::nullopt
                                    : std::optional(static_cast<SampleType>(found - sampleNames.begin()));
}

std::size_t bytesPerSample(SampleType type) {
  constexpr std::array<std::size_t, 10> sizes{1, 2, 4, 1, 2, 4, 4, 8, 8, 8};
  return sizes.at(static_cast<std::size_t>(type));
}

PixelType loadedType(SampleType type) {
  return type == SampleType::UInt8 || type == SampleType::UInt16 ? PixelType::U16 : PixelType::F32;
}

double sampleAt(const void* bytes, SampleType type, bool bigEndian) {
  constexpr std::array loaders{loadOne<u8>,           loadOne<u16>,          loadOne<u32>,   loadOne<std::int8_t>,
                               loadOne<std::int16_t>, loadOne<std::int32_t>, loadOne<float>, loadOne<double>,
                               loadOne<u64>,          loadOne<i64>};
  return loaders.at(static_cast<std::size_t>(type))(static_cast<const char*>(bytes), bigEndian);
}

void loadGrid(const void* samples, const SampleGrid& grid, const Frame& frame, int left, int top) {
  constexpr std::array loaders{loadRows<u8>,           loadRows<u16>,          loadRows<u32>,   loadRows<std::int8_t>,
                               loadRows<std::int16_t>, loadRows<std::int32_t>, loadRows<float>, loadRows<double>,
                               loadRows<u64>,          loadRows<i64>};
  loaders.at(static_cast<std::size_t>(grid.type))(static_cast<const char*>(samples), grid, frame, left, top);
}

void readGrid(const BinaryFile& file, u64 offset, const SampleGrid& grid, const Frame& frame, int left, int top) {
  if (!file.holds(offset, grid.spanBytes())) file.fail("it is cut short or damaged");
  const SampleType frameSamples = frame.type() == PixelType::U16 ? SampleType::UInt16 : SampleType::Float32;
  if (grid.type == frameSamples && grid.size == frame.size() && !grid.bigEndian &&
      grid.pixelStride == bytesPerSample(grid.type) && grid.rowStride == grid.pixelStride * grid.size.width) {
    file.read(offset, frame.data(), frame.bytes());
    return;
  }
  // A band stays in the processor's cache between reading and converting.
  constexpr u64 bandBytes = 1U << 19U;
  const auto rows = static_cast<int>(clamped<u64>(bandBytes / greater<u64>(grid.rowStride, 1), 1, grid.size.height));
  std::vector<char> buffer;
  for (int y = 0; y < grid.size.height; y += rows) {
    SampleGrid band = grid;
    band.size.height = lesser(rows, grid.size.height - y);
    buffer.resize(band.spanBytes());
    file.read(offset + y * grid.rowStride, buffer.data(), buffer.size());
    loadGrid(buffer.data(), band, frame, left, top + y);
  }
}

}  // namespace cellreel
