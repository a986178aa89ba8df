#include "gpu/gpu_backend.hpp"

#include <fmt/core.h>

#include "core/compute/ops/level_ops.hpp"
#include "gpu/gpu_worker.hpp"
#include "gpu/kernels/kernels.hpp"

namespace cellreel {
namespace {

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(int card) : device_(std::make_shared<gpu::Device>(gpu::Card::numbered(card))) {}

  BackendKind kind() const override { return BackendKind::Gpu; }
  std::string hardwareName() const override {
    std::array<char, 256> name{};
    CELLREEL_DRIVER(cuDeviceGetName)(name.data(), name.size(), device_->card.number());
    return name.data();
  }
  std::unique_ptr<Worker> makeWorkerOn(int /*threads*/, Priority priority) override {
    return std::make_unique<gpu::GpuWorker>(*gpuKernels(), device_, priority);
  }
  std::size_t defaultBudgetBytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    return device_->card.attempt(CELLREEL_DRIVER(cuMemGetInfo), &free, &total) == CUDA_SUCCESS ? free / 2 : 0;
  }
  void releaseIdleMemory() override {
    constexpr std::size_t keptBytes = std::size_t{512} << 20U;
    device_->card.attempt(CELLREEL_DRIVER(cuMemPoolTrimTo), device_->pool, keptBytes);
  }
  DownloadCounts downloads() const override { return {device_->downloadedImageBytes, device_->downloadedTableBytes}; }
  std::string failure() const override { return device_->card.failure(); }

 private:
  std::shared_ptr<gpu::Device> device_;
};

std::string whyTooOld(int card) {
  constexpr int oldest = CELLREEL_OLDEST_CARD;
  const int major = gpu::Card::attributeOf(card, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  const int minor = gpu::Card::attributeOf(card, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  if (10 * major + minor >= oldest) return {};
  return fmt::format("The GPU is too old: it has compute capability {}.{}, and this build needs {}.{} or later.", major,
                     minor, oldest / 10, oldest % 10);
}

}  // namespace

int gpuCount() {
  int cards = 0;
  if (gpu::whyNoCards().empty()) CELLREEL_DRIVER(cuDeviceGetCount)(&cards);
  return cards;
}

GpuProbe probeCard(int card) {
  if (!gpu::whyNoCards().empty()) return {nullptr, gpu::whyNoCards()};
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
    kernels.add(convolve, addAndConvolve, convolveAndPool, findWeightGradients, flood, travel, findRange, findExtent,
                countLevels, runningSum, choose, jointHistograms, localRank, repeatedMedian, gpu::median, findNearest,
                nonLocalMeans, medianOfRuns, selectKeys, separable);
    return kernels;
  }();
  return &table;
}

}  // namespace cellreel
