#pragma once

#include "core/compute/frame.hpp"

namespace cellreel {

/// Each OpenGL context numbers its textures anew, so a number needs its owner.
using TextureName = std::pair<const void*, unsigned>;

/// Moves device frames into the view's textures without a trip through the host.
/// Call it on the interface thread only, with the view's context current.
class FramePresenter {
 public:
  virtual ~FramePresenter() = default;
  /// False where the display is on another GPU.
  virtual bool reachesDisplay() = 0;
  /// The frame is finished, and the texture has its size and format. That of a volume is 3-D.
  virtual void copyToTexture(const Frame& frame, TextureName texture) = 0;
  /// Call before a texture is deleted or resized.
  virtual void releaseTexture(TextureName texture) = 0;
};

}  // namespace cellreel
