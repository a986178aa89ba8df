#pragma once

#include "core/compute/cpu/cpu_backend.hpp"
#include "core/compute/cpu/cpu_worker.hpp"

namespace cellreel::test {

/// A stand-in for a GPU of which another program holds all but `capBytes`.
class CappedBackend final : public Backend {
 public:
  explicit CappedBackend(std::size_t capBytes)
      : pool_(std::make_shared<BufferPool>(
            [capBytes, used = std::make_shared<std::atomic<std::size_t>>(0)](std::size_t bytes) {
              if (*used + bytes > capBytes) throw GpuMemoryError("The GPU is out of memory.");
              *used += bytes;
              const auto memory = allocateHostBytes(bytes);
              return std::shared_ptr<void>(memory.get(), [memory, used, bytes](void* /*address*/) { *used -= bytes; });
            },
            0)) {}
  BackendKind kind() const override { return BackendKind::Gpu; }
  std::string hardwareName() const override { return "capped"; }
  std::unique_ptr<Worker> makeWorkerOn(int /*threads*/, Priority priority) override {
    return std::make_unique<cpu::CpuWorker>(cpuKernels(), pool_, 1, priority);
  }
  std::size_t defaultBudgetBytes() const override { return std::size_t{1} << 30U; }

 private:
  std::shared_ptr<BufferPool> pool_;
};

}  // namespace cellreel::test
