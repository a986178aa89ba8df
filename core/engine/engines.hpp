#pragma once

#include <atomic>

#include "core/engine/engine.hpp"

namespace cellreel {

enum class BackendChoice { Auto, Cpu, Gpu };

/// Zeros leave the choice to the machine.
struct Resources {
  int threads = 0;
  std::size_t hostBytes = 0;
  std::size_t deviceBytes = 0;
  /// Keeps what passes over a whole movie have found, or is null.
  std::shared_ptr<Store> store{};
};

/// This machine's engines, under one host budget. Safe from any thread.
class Engines {
 public:
  Engines(std::function<GpuProbe()> probe, const Resources& resources = {});

  Engine& cpu() const { return *cpu_; }
  /// Null without a working GPU. The first call starts the driver, which takes a moment.
  Engine* gpu();
  /// Why `gpu()` is null.
  std::string gpuAbsence();
  /// Throws where there is none.
  Engine& requireGpu();

 private:
  std::function<GpuProbe()> probe_;
  Resources resources_;
  std::shared_ptr<Cache> hostCache_;
  std::unique_ptr<Engine> cpu_;
  std::once_flag probed_;
  std::unique_ptr<Engine> gpu_;
  std::string absence_;
};

}  // namespace cellreel
