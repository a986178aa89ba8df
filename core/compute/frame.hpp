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

constexpr std::size_t bytesPerPixel(PixelType type) {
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

struct Size {
  int width = 0;
  int height = 0;

  CELLREEL_PORTABLE constexpr std::size_t pixels() const { return static_cast<std::size_t>(width) * height; }
  CELLREEL_PORTABLE constexpr bool contains(int x, int y) const { return x >= 0 && y >= 0 && x < width && y < height; }
  constexpr Size padded(int margin) const { return {width + 2 * margin, height + 2 * margin}; }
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

  /// One pixel as a frame that shares this one's memory.
  Frame pixel(int x, int y) const;

 private:
  Size size_;
  PixelType type_ = PixelType::U16;
  Memory memory_ = Memory::Host;
  std::shared_ptr<void> pixels_;
};

}  // namespace cellreel
