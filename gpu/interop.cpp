#include "gpu/interop.hpp"

#include <cudaGL.h>

#include <map>
#include <optional>

#include "gpu/card.hpp"

namespace cellreel {
namespace {

/// The window computes on the first card.
class InteropPresenter final : public FramePresenter {
 public:
  bool reachesDisplay() override {
    unsigned count = 0;
    CUdevice device = -1;
    return gpu::whyNoCards().empty() &&
           CELLREEL_DRIVER(cuGLGetDevices)(&count, &device, 1, CU_GL_DEVICE_LIST_ALL) == CUDA_SUCCESS && count > 0 &&
           device == 0;
  }

  void copyToTexture(const Frame& frame, TextureName texture) override {
    gpu::Card& card = gpu::Card::numbered(0);
    CUstream stream = (stream_ ? *stream_ : stream_.emplace(card, Priority::Interactive)).get();
    auto& [resource, copied, finished] = targets_[texture];
    if (finished != nullptr)
      card.call(CELLREEL_DRIVER(cuEventSynchronize), finished);
    else
      card.call(CELLREEL_DRIVER(cuEventCreate), &finished, CU_EVENT_DISABLE_TIMING);
    if (resource == nullptr)
      card.call(CELLREEL_DRIVER(cuGraphicsGLRegisterImage), &resource, texture.second,
                frame.isVolume() ? GL_TEXTURE_3D : GL_TEXTURE_2D, CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD);
    CUDA_MEMCPY3D copy{};  // NOLINT(bugprone-invalid-enum-default-initialization): both are set next
    copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.srcDevice = gpu::addressOf(frame.data());
    copy.WidthInBytes = copy.srcPitch = frame.width() * bytesPerPixel(frame.type());
    copy.Height = copy.srcHeight = frame.height();
    copy.Depth = frame.depth();
    card.call(CELLREEL_DRIVER(cuGraphicsMapResources), 1, &resource, stream);
    CUresult status =
        card.attempt(CELLREEL_DRIVER(cuGraphicsSubResourceGetMappedArray), &copy.dstArray, resource, 0, 0);
    if (status == CUDA_SUCCESS) status = card.attempt(CELLREEL_DRIVER(cuMemcpy3DAsync), &copy, stream);
    card.call(CELLREEL_DRIVER(cuGraphicsUnmapResources), 1, &resource, stream);
    card.check(status);
    copied = frame;
    card.call(CELLREEL_DRIVER(cuEventRecord), finished, stream);
  }

  void releaseTexture(TextureName texture) override {
    const auto entry = targets_.extract(texture);
    if (!entry) return;
    const gpu::Card& card = gpu::Card::numbered(0);
    if (CUevent finished = entry.mapped().finished) {
      card.attempt(CELLREEL_DRIVER(cuEventSynchronize), finished);
      card.attempt(CELLREEL_DRIVER(cuEventDestroy), finished);
    }
    // It fails for a closed window, which has lost its context.
    if (CUgraphicsResource resource = entry.mapped().resource)
      card.attempt(CELLREEL_DRIVER(cuGraphicsUnregisterResource), resource);
  }

 private:
  struct Target {
    CUgraphicsResource resource = nullptr;
    /// Drawing goes on during the copy, so the frame is held until that has finished.
    Frame copied;
    CUevent finished = nullptr;
  };

  std::optional<gpu::Stream> stream_;
  std::map<TextureName, Target> targets_;
};

}  // namespace

std::unique_ptr<FramePresenter> makeInteropPresenter() {
  return std::make_unique<InteropPresenter>();
}

}  // namespace cellreel
