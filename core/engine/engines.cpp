#include "core/engine/engines.hpp"

#include "core/compute/cpu/cpu_backend.hpp"

namespace cellreel {

Engines::Engines(std::function<GpuProbe()> probe, const Resources& resources)
    : probe_(std::move(probe)), resources_(resources) {
  const auto backend = makeCpuBackend(resources.threads, resources.hostBytes);
  hostCache_ = std::make_shared<Cache>(Memory::Host,
                                       resources.hostBytes > 0 ? resources.hostBytes : backend->defaultBudgetBytes());
  cpu_ = std::make_unique<Engine>(backend, hostCache_, 0, resources.store);
}

Engine* Engines::gpu() {
  std::call_once(probed_, [&] {
    const GpuProbe found = probe_();
    absence_ = found.absence;
    if (found.backend)
      gpu_ = std::make_unique<Engine>(found.backend, hostCache_, resources_.deviceBytes, resources_.store);
  });
  return gpu_ && gpu_->backend().failure().empty() ? gpu_.get() : nullptr;
}

std::string Engines::gpuAbsence() {
  gpu();
  return gpu_ ? gpu_->backend().failure() : absence_;
}

Engine& Engines::requireGpu() {
  Engine* engine = gpu();
  if (engine == nullptr) throw DeviceError("The GPU backend cannot be used. " + gpuAbsence());
  return *engine;
}

}  // namespace cellreel
