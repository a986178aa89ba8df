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

  void copyToTexture(const Frame& frame, unsigned texture) override {
    cudaStream_t stream = (stream_ ? *stream_ : stream_.emplace(Priority::Interactive)).get();
    cudaGraphicsResource_t& resource = resources_[texture];
    if (resource == nullptr)
      gpu::check(cudaGraphicsGLRegisterImage(&resource, texture, GL_TEXTURE_2D, cudaGraphicsRegisterFlagsWriteDiscard));
    gpu::check(cudaGraphicsMapResources(1, &resource, stream));
    cudaArray_t array = nullptr;
    const std::size_t rowBytes = frame.width() * bytesPerPixel(frame.type());
    cudaError_t copied = cudaGraphicsSubResourceGetMappedArray(&array, resource, 0, 0);
    if (copied == cudaSuccess)
      copied = cudaMemcpy2DToArrayAsync(array, 0, 0, frame.data(), rowBytes, rowBytes, frame.height(),
                                        cudaMemcpyDeviceToDevice, stream);
    gpu::check(cudaGraphicsUnmapResources(1, &resource, stream));
    gpu::check(copied);
    // The frame may go back to the pool as soon as this returns.
    gpu::check(cudaStreamSynchronize(stream));
  }

  void releaseTexture(unsigned texture) override {
    const auto entry = resources_.extract(texture);
    // A closed window has lost its context, and that error must not be blamed on the next kernel.
    if (entry && entry.mapped() != nullptr && cudaGraphicsUnregisterResource(entry.mapped()) != cudaSuccess)
      cudaGetLastError();
  }

 private:
  std::optional<gpu::Stream> stream_;
  std::map<unsigned, cudaGraphicsResource_t> resources_;
};

}  // namespace

std::unique_ptr<FramePresenter> makeInteropPresenter() {
  return std::make_unique<InteropPresenter>();
}

}  // namespace cellreel
