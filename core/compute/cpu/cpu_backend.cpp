#include "core/compute/cpu/cpu_backend.hpp"

#include <fmt/core.h>

#include <mutex>
#include <opencv2/core/utility.hpp>

#include "core/base/system/machine.hpp"
#include "core/compute/cpu/kernels.hpp"

namespace cellreel {
namespace {

constexpr std::size_t mostIdleBytes = std::size_t{2} << 30U;

std::size_t usualBudgetBytes() {
  return usableMemoryBytes() / 4;
}

class CpuBackend final : public Backend {
 public:
  CpuBackend(int threads, std::size_t idleBytes)
      : threads_(threads > 0 ? threads : hardwareThreads()),
        pool_(std::make_shared<BufferPool>(allocateHostBytes, idleBytes)) {}

  BackendKind kind() const override { return BackendKind::Cpu; }
  std::string hardwareName() const override {
    return fmt::format("{}, {} thread{}", processorName(), threads_, threads_ == 1 ? "" : "s");
  }
  int threads() const override { return threads_; }
  std::unique_ptr<Worker> makeWorkerOn(int threads, Priority priority) override {
    return std::make_unique<cpu::CpuWorker>(cpuKernels(), pool_, threads, priority);
  }
  std::size_t defaultBudgetBytes() const override { return usualBudgetBytes(); }

 private:
  int threads_;
  std::shared_ptr<BufferPool> pool_;
};

}  // namespace

std::shared_ptr<Backend> makeCpuBackend(int threads, std::size_t budgetBytes) {
  // OpenCV's own threads would ignore the lanes' limits and priorities.
  static std::once_flag once;
  std::call_once(once, [] { cv::setNumThreads(0); });
  return std::make_shared<CpuBackend>(threads,
                                      lesser((budgetBytes > 0 ? budgetBytes : usualBudgetBytes()) / 8, mostIdleBytes));
}

const KernelTable& cpuKernels() {
  static const KernelTable table = [] {
    KernelTable kernels;
    cpu::addPortableKernels(kernels);
    using namespace cpu;
    kernels.add(convolve, addAndConvolve, convolveAndPool, findWeightGradients, toBlocks, pool, addEnlarged,
                passWhereActive, addPoolGradient, refineFlow, warpByShifts, extremeUnder, flood, travel, findRange,
                findExtent, countLevels, runningSum, choose, jointHistograms, localRank, repeatedMedian, cpu::median,
                findNearest, nonLocalMeans, medianOfRuns, selectKeys, separable);
    return kernels;
  }();
  return table;
}

}  // namespace cellreel
