#include "core/compute/frame.hpp"

#include "core/base/buffer_pool.hpp"

namespace cellreel {

Frame Frame::onHost(Size size, PixelType type) {
  return {size, type, Memory::Host, allocateHostBytes(size.pixels() * bytesPerPixel(type))};
}

Frame Frame::pixel(int x, int y) const {
  const std::size_t offset = (static_cast<std::size_t>(y) * width() + x) * bytesPerPixel(type_);
  return {{1, 1}, type_, memory_, std::shared_ptr<void>(pixels_, data<std::byte>() + offset)};
}

}  // namespace cellreel
