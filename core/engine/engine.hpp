#pragma once

#include <unordered_map>

#include "core/compute/backend.hpp"
#include "core/engine/frame_cache.hpp"
#include "core/stages/stage_type.hpp"

namespace cellreel {

/// What the lanes of one backend share: the cache, chain keys, findings and last times. Safe from any thread.
class Engine {
 public:
  /// With `deviceBudgetBytes` 0, a GPU chooses its own.
  Engine(std::shared_ptr<Backend> backend, std::shared_ptr<FrameCache> hostCache, std::size_t deviceBudgetBytes = 0);

  Backend& backend() const { return *backend_; }
  BackendKind kind() const { return backend_->kind(); }
  /// Where this backend's results live.
  FrameCache& cache() const { return *cache_; }
  FrameCache& hostCache() const { return *hostCache_; }

  /// Equal descriptions give equal keys. No two engines share a key.
  ChainKey intern(const std::string& description);

  std::shared_ptr<const Findings> findings(ChainKey key) const;
  void keepFindings(ChainKey key, std::shared_ptr<const Findings> findings);

  /// For tables about single frames, which spare a pass the frames that an edit leaves alone.
  Memo& memo() { return memo_; }
  std::optional<double> lastMs(ChainKey key) const;
  void keepMs(ChainKey key, double ms);

 private:
  std::shared_ptr<Backend> backend_;
  std::shared_ptr<FrameCache> hostCache_;
  std::shared_ptr<FrameCache> cache_;
  mutable std::mutex mutex_;
  std::unordered_map<std::string, ChainKey> keys_;
  std::unordered_map<ChainKey, std::shared_ptr<const Findings>> findings_;
  /// The findings that hold tracks or a mask, most recently used last. Only a few are kept.
  mutable std::vector<ChainKey> bulky_;
  std::unordered_map<ChainKey, double> lastMs_;
  Memo memo_{std::size_t{256} << 20U};
};

}  // namespace cellreel
