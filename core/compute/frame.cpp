#include "core/compute/frame.hpp"

#include "core/base/buffer_pool.hpp"

namespace cellreel {

Frame Frame::onHost(Size size, PixelType type) {
  return {size, type, Memory::Host, allocateHostBytes(size.pixels() * bytesPerPixel(type))};
}

Frame Frame::pixel(int x, int row) const {
  const std::size_t offset = (static_cast<std::size_t>(row) * width() + x) * bytesPerPixel(type_);
  return {{1, 1}, type_, memory_, std::shared_ptr<void>(pixels_, data<std::byte>() + offset)};
}

Frame Frame::slices(int first, int count) const {
  const std::size_t offset = first * size_.slice().pixels() * bytesPerPixel(type_);
  const Size size = count > 1 ? Size{width(), height(), count, size_.zStep} : size_.slice();
  return {size, type_, memory_, std::shared_ptr<void>(pixels_, data<std::byte>() + offset)};
}

}  // namespace cellreel
