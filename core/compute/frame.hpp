#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "core/base/memory.hpp"
#include "core/base/portable.hpp"

namespace cellreel {

/// U8 is a mask (0 or 255), U16 and F32 are grey values, U32 is labels or a table.
enum class PixelType { U8, U16, F32, U32 };

enum class Kind { Grey, Mask, Labels };

constexpr u8 maskOn = 255;

constexpr Kind kindOf(PixelType type) {
  if (type == PixelType::U8) return Kind::Mask;
  return type == PixelType::U32 ? Kind::Labels : Kind::Grey;
}

CELLREEL_PORTABLE constexpr std::size_t bytesPerPixel(PixelType type) {
  if (type == PixelType::U8) return 1;
  return type == PixelType::U16 ? 2 : 4;
}

template <class T>
constexpr PixelType pixelTypeOf = std::is_same_v<T, float> ? PixelType::F32
                                  : sizeof(T) == 1         ? PixelType::U8
                                  : sizeof(T) == 2         ? PixelType::U16
                                                           : PixelType::U32;

/// Calls `visitor` with a zero of the pixel's C++ type.
template <class Visitor>
decltype(auto) visitPixelType(PixelType type, Visitor&& visitor) {
  if (type == PixelType::U8) return visitor(u8{});
  if (type == PixelType::U16) return visitor(u16{});
  if (type == PixelType::F32) return visitor(float{});
  return visitor(u32{});
}

/// Of a frame, which may be a volume. A volume's rows run on from one slice to the next, so work on single pixels
/// needs to know no depth.
struct Size {
  int width = 0;
  int height = 0;
  int depth = 1;
  /// From one slice to the next, in widths of a pixel.
  float zStep = 1;

  CELLREEL_PORTABLE constexpr bool isVolume() const { return depth > 1; }
  CELLREEL_PORTABLE constexpr int rows() const { return height * depth; }
  CELLREEL_PORTABLE constexpr std::size_t pixels() const { return static_cast<std::size_t>(width) * rows(); }
  CELLREEL_PORTABLE constexpr int sliceOfRow(int row) const { return isVolume() ? row / height : 0; }
  CELLREEL_PORTABLE constexpr bool contains(int x, int y) const { return x >= 0 && y >= 0 && x < width && y < height; }
  CELLREEL_PORTABLE constexpr bool contains(int x, int y, int z) const { return contains(x, y) && z >= 0 && z < depth; }
  CELLREEL_PORTABLE constexpr Size slice() const { return {width, height}; }
  /// With slices of another size.
  constexpr Size withSlices(Size each) const { return {each.width, each.height, depth, zStep}; }
  constexpr Size padded(int margin) const { return {width + 2 * margin, height + 2 * margin}; }
  /// The slices that lie within a distance, to the nearest.
  constexpr int slicesWithin(double distance) const {
    return isVolume() ? static_cast<int>(2 * distance / zStep + 1) / 2 : 0;
  }
  bool operator==(const Size&) const = default;
};

/// What a kernel receives: pixels without ownership. Rows have no gaps.
template <class T>
struct View {
  T* data = nullptr;
  Size size;

  CELLREEL_PORTABLE T* row(int y) const { return data + static_cast<std::ptrdiff_t>(y) * size.width; }
  CELLREEL_PORTABLE T& operator()(int x, int y) const { return row(y)[x]; }
  /// The border rule of every stage: the nearest pixel repeats.
  CELLREEL_PORTABLE T& nearest(int x, int y) const {
    return (*this)(clamped(x, 0, size.width - 1), clamped(y, 0, size.height - 1));
  }
  CELLREEL_PORTABLE T& operator()(int x, int y, int z) const { return (*this)(x, z * size.height + y); }
  CELLREEL_PORTABLE View slice(int z) const { return {row(z * size.height), size.slice()}; }
  CELLREEL_PORTABLE T& nearest(int x, int y, int z) const { return slice(clamped(z, 0, size.depth - 1)).nearest(x, y); }
};

/// Reads any frame as floats, which hold every mask and grey value exactly.
struct FloatView {
  const void* data = nullptr;
  PixelType type = PixelType::F32;
  Size size;

  CELLREEL_PORTABLE float operator()(int x, int y) const {
    const std::ptrdiff_t index = static_cast<std::ptrdiff_t>(y) * size.width + x;
    if (type == PixelType::F32) return static_cast<const float*>(data)[index];
    if (type == PixelType::U16) return static_cast<const u16*>(data)[index];
    if (type == PixelType::U8) return static_cast<const u8*>(data)[index];
    return static_cast<float>(static_cast<const u32*>(data)[index]);
  }
  CELLREEL_PORTABLE float nearest(int x, int y) const {
    return (*this)(clamped(x, 0, size.width - 1), clamped(y, 0, size.height - 1));
  }
  CELLREEL_PORTABLE FloatView slice(int z) const {
    return {static_cast<const u8*>(data) + z * size.slice().pixels() * bytesPerPixel(type), type, size.slice()};
  }
};

/// A shared handle to pixels. Only the code that allocated a frame writes to it, before handing it on.
class Frame {
 public:
  Frame() = default;
  Frame(Size size, PixelType type, Memory memory, std::shared_ptr<void> pixels)
      : size_(size), type_(type), memory_(memory), pixels_(std::move(pixels)) {}

  /// Uninitialised pixels outside any pool or budget.
  static Frame onHost(Size size, PixelType type);

  explicit operator bool() const { return pixels_ != nullptr; }
  Size size() const { return size_; }
  int width() const { return size_.width; }
  int height() const { return size_.height; }
  int depth() const { return size_.depth; }
  bool isVolume() const { return size_.isVolume(); }
  PixelType type() const { return type_; }
  Kind kind() const { return kindOf(type_); }
  Memory memory() const { return memory_; }
  std::size_t bytes() const { return size_.pixels() * bytesPerPixel(type_); }

  template <class T = void>
  T* data() const {
    return static_cast<T*>(pixels_.get());
  }
  template <class T>
  View<T> view() const {
    return {data<T>(), size_};
  }
  template <class T>
  std::span<T> values() const {
    return {data<T>(), bytes() / sizeof(T)};
  }
  FloatView floats() const { return {data(), type_, size_}; }

  // These share this frame's memory.
  Frame pixel(int x, int row) const;
  Frame slices(int first, int count) const;
  Frame slice(int z) const { return slices(z, 1); }
  /// All slices below each other, as one flat frame.
  Frame stacked() const { return {{size_.width, size_.rows()}, type_, memory_, pixels_}; }

 private:
  Size size_;
  PixelType type_ = PixelType::U16;
  Memory memory_ = Memory::Host;
  std::shared_ptr<void> pixels_;
};

}  // namespace cellreel
