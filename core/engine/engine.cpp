#include "core/engine/engine.hpp"

namespace cellreel {

Engine::Engine(std::shared_ptr<Backend> backend, std::shared_ptr<Cache> hostCache, std::size_t deviceBudgetBytes,
               std::shared_ptr<Store> store)
    : backend_(std::move(backend)),
      hostCache_(std::move(hostCache)),
      cache_(hostCache_),
      tables_(Memory::Host, sideBudgetBytes, std::move(store)) {
  if (kind() == BackendKind::Gpu)
    cache_ = std::make_shared<Cache>(Memory::Device,
                                     deviceBudgetBytes > 0 ? deviceBudgetBytes : backend_->defaultBudgetBytes());
}

void Engine::keepFindings(Key key, const std::shared_ptr<const Findings>& findings) {
  // However large they are, those of one recipe must fit side by side, or the view would find them again without end.
  constexpr std::size_t fewestKept = 16;
  findings_.keep(key, findings, lesser(findings->bytes(), sideBudgetBytes / fewestKept));
}

std::shared_ptr<const PaceMeter> Engine::latestPass() const {
  const std::scoped_lock lock(mutex_);
  return latestPass_;
}

void Engine::setLatestPass(std::shared_ptr<const PaceMeter> meter) {
  const std::scoped_lock lock(mutex_);
  latestPass_ = std::move(meter);
}

}  // namespace cellreel
