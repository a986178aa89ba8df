#include "gpu/gpu_backend.hpp"

#include <fmt/core.h>

#include "core/compute/ops/level_ops.hpp"
#include "gpu/gpu_worker.hpp"
#include "gpu/kernels/kernels.hpp"

namespace cellreel {
namespace {

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(int card) : device_(std::make_shared<gpu::Device>(card)) {}

  BackendKind kind() const override { return BackendKind::Gpu; }
  std::string hardwareName() const override { return static_cast<const char*>(device_->properties.name); }
  std::unique_ptr<Worker> makeWorkerOn(int /*threads*/, Priority priority) override {
    return std::make_unique<gpu::GpuWorker>(*gpuKernels(), device_, priority);
  }
  std::size_t defaultBudgetBytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    return cudaSetDevice(device_->card) == cudaSuccess && cudaMemGetInfo(&free, &total) == cudaSuccess ? free / 2 : 0;
  }
  void releaseIdleMemory() override {
    constexpr std::size_t keptBytes = std::size_t{512} << 20U;
    cudaMemPoolTrimTo(device_->pool, keptBytes);
  }
  DownloadCounts downloads() const override { return {device_->downloadedImageBytes, device_->downloadedTableBytes}; }
  std::string failure() const override { return gpu::stickyFailure(device_->card); }

 private:
  std::shared_ptr<gpu::Device> device_;
};

std::string whyNoDevice() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return "No NVIDIA driver is installed.";
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  constexpr int major = CUDART_VERSION / 1000;
  if (status == cudaErrorInsufficientDriver)
    return fmt::format("The NVIDIA driver is too old: CUDA {} needs version {} or later.", major,
                       major >= 13 ? 580 : 525);
  if (status == cudaErrorNoDevice || (status == cudaSuccess && devices == 0)) return "No NVIDIA GPU was found.";
  return status == cudaSuccess ? std::string() : fmt::format("CUDA cannot start: {}.", cudaGetErrorString(status));
}

std::string whyTooOld(int card) {
  constexpr int oldest = CELLREEL_OLDEST_CARD;
  int major = 0;
  int minor = 0;
  if (cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, card) != cudaSuccess ||
      cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, card) != cudaSuccess ||
      10 * major + minor >= oldest)
    return {};
  return fmt::format("The GPU is too old: it has compute capability {}.{}, and this build needs {}.{} or later.", major,
                     minor, oldest / 10, oldest % 10);
}

}  // namespace

int gpuCount() {
  int cards = 0;
  return cudaGetDeviceCount(&cards) == cudaSuccess ? cards : 0;
}

GpuProbe probeCard(int card) {
  if (auto reason = whyNoDevice(); !reason.empty()) return {nullptr, reason};
  if (card >= gpuCount())
    return {nullptr, fmt::format("There is no GPU {}: they count from 0 to {}.", card, gpuCount() - 1)};
  if (auto reason = whyTooOld(card); !reason.empty()) return {nullptr, reason};
  try {
    const auto backend = std::make_shared<GpuBackend>(card);
    // One small kernel shows whether this build holds code for the card.
    const auto worker = backend->makeWorker(Priority::Interactive);
    worker->run(op::FindRange{worker->allocateTable<u32>(1)});
    worker->finish();
    return {backend, {}};
  } catch (const Error& error) {
    return {nullptr, error.what()};
  }
}

const KernelTable* gpuKernels() {
  static const KernelTable table = [] {
    KernelTable kernels;
    gpu::addPortableKernels(kernels);
    using namespace gpu;
    kernels.add(convolve, findWeightGradients, flood, travel, findRange, findExtent, countLevels, runningSum, choose,
                jointHistograms, localRank, repeatedMedian, gpu::median, findNearest, nonLocalMeans, medianOfRuns,
                separable);
    return kernels;
  }();
  return &table;
}

}  // namespace cellreel
