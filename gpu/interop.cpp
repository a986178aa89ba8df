#include "gpu/interop.hpp"

#include <cuda_gl_interop.h>

#include <map>
#include <optional>

#include "gpu/runtime.hpp"

namespace cellreel {
namespace {

class InteropPresenter final : public FramePresenter {
 public:
  bool reachesDisplay() override {
    unsigned count = 0;
    int device = -1;
    if (cudaGLGetDevices(&count, &device, 1, cudaGLDeviceListAll) != cudaSuccess) cudaGetLastError();
    return count > 0 && device == 0;
  }

  void copyToTexture(const Frame& frame, TextureName texture) override {
    cudaStream_t stream = (stream_ ? *stream_ : stream_.emplace(Priority::Interactive)).get();
    cudaGraphicsResource_t& resource = resources_[texture];
    if (resource == nullptr)
      gpu::check(cudaGraphicsGLRegisterImage(&resource, texture.second,
                                             frame.isVolume() ? GL_TEXTURE_3D : GL_TEXTURE_2D,
                                             cudaGraphicsRegisterFlagsWriteDiscard));
    gpu::check(cudaGraphicsMapResources(1, &resource, stream));
    cudaMemcpy3DParms copy{};
    std::tie(copy.extent.width, copy.extent.height, copy.extent.depth) =
        std::tuple(frame.width(), frame.height(), frame.depth());
    copy.srcPtr = {frame.data(), copy.extent.width * bytesPerPixel(frame.type()), copy.extent.width,
                   copy.extent.height};
    copy.kind = cudaMemcpyDeviceToDevice;
    cudaError_t copied = cudaGraphicsSubResourceGetMappedArray(&copy.dstArray, resource, 0, 0);
    if (copied == cudaSuccess) copied = cudaMemcpy3DAsync(&copy, stream);
    gpu::check(cudaGraphicsUnmapResources(1, &resource, stream));
    gpu::check(copied);
    // The frame may go back to the pool as soon as this returns.
    gpu::check(cudaStreamSynchronize(stream));
  }

  void releaseTexture(TextureName texture) override {
    const auto entry = resources_.extract(texture);
    // A closed window has lost its context, and that error must not be blamed on the next kernel.
    if (entry && entry.mapped() != nullptr && cudaGraphicsUnregisterResource(entry.mapped()) != cudaSuccess)
      cudaGetLastError();
  }

 private:
  std::optional<gpu::Stream> stream_;
  std::map<TextureName, cudaGraphicsResource_t> resources_;
};

}  // namespace

std::unique_ptr<FramePresenter> makeInteropPresenter() {
  return std::make_unique<InteropPresenter>();
}

}  // namespace cellreel
