#include "core/engine/engine.hpp"

namespace cellreel {

Engine::Engine(std::shared_ptr<Backend> backend, std::shared_ptr<FrameCache> hostCache, std::size_t deviceBudgetBytes)
    : backend_(std::move(backend)), hostCache_(std::move(hostCache)), cache_(hostCache_) {
  if (kind() == BackendKind::Gpu)
    cache_ = std::make_shared<FrameCache>(Memory::Device,
                                          deviceBudgetBytes > 0 ? deviceBudgetBytes : backend_->defaultBudgetBytes());
}

ChainKey Engine::intern(const std::string& description) {
  static std::atomic<ChainKey> lastKey = 0;
  const std::scoped_lock lock(mutex_);
  ChainKey& key = keys_[description];
  if (key == 0) key = ++lastKey;
  return key;
}

std::shared_ptr<const Findings> Engine::findings(ChainKey key) const {
  const std::scoped_lock lock(mutex_);
  if (std::erase(bulky_, key) > 0) bulky_.push_back(key);
  return findings_.contains(key) ? findings_.at(key) : nullptr;
}

void Engine::keepFindings(ChainKey key, std::shared_ptr<const Findings> findings) {
  const std::scoped_lock lock(mutex_);
  constexpr std::size_t mostBulky = 8;
  std::erase(bulky_, key);
  if (findings->lineage || findings->mask) bulky_.push_back(key);
  if (bulky_.size() > mostBulky) {
    findings_.erase(bulky_.front());
    bulky_.erase(bulky_.begin());
  }
  findings_[key] = std::move(findings);
}

std::optional<double> Engine::lastMs(ChainKey key) const {
  const std::scoped_lock lock(mutex_);
  return lastMs_.contains(key) ? std::optional(lastMs_.at(key)) : std::nullopt;
}

void Engine::keepMs(ChainKey key, double ms) {
  const std::scoped_lock lock(mutex_);
  lastMs_[key] = ms;
}

}  // namespace cellreel
