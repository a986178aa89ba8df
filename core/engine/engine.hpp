#pragma once

#include "core/base/cache.hpp"
#include "core/compute/backend.hpp"
#include "core/engine/pace.hpp"
#include "core/stages/stage_type.hpp"

namespace cellreel {

/// What the lanes of one backend share. Frames, tables and findings each have a budget of their own, so that playing a
/// movie cannot push out a pass over all of it. Safe from any thread.
class Engine {
 public:
  /// With `deviceBudgetBytes` 0, a GPU chooses its own.
  Engine(std::shared_ptr<Backend> backend, std::shared_ptr<Cache> hostCache, std::size_t deviceBudgetBytes = 0,
         std::shared_ptr<Store> store = nullptr);

  Backend& backend() const { return *backend_; }
  BackendKind kind() const { return backend_->kind(); }

  /// Where this backend's frames live.
  Cache& cache() const { return *cache_; }
  Cache& hostCache() const { return *hostCache_; }
  /// For tables about single frames, which spare a pass the frames that an edit leaves alone, and for last times.
  Cache& tables() { return tables_; }

  std::shared_ptr<const Findings> findings(Key key) { return findings_.find<Findings>(key); }
  void keepFindings(Key key, const std::shared_ptr<const Findings>& findings);

  /// Of the pass over a movie that began last, or null.
  std::shared_ptr<const PaceMeter> latestPass() const;
  void setLatestPass(std::shared_ptr<const PaceMeter> meter);
  /// How many passes are under way, which share the threads.
  std::atomic<int>& passes() { return passes_; }

 private:
  static constexpr std::size_t sideBudgetBytes = std::size_t{256} << 20U;

  std::shared_ptr<Backend> backend_;
  std::shared_ptr<Cache> hostCache_;
  std::shared_ptr<Cache> cache_;
  Cache tables_;
  Cache findings_{Memory::Host, sideBudgetBytes};
  mutable std::mutex mutex_;
  std::shared_ptr<const PaceMeter> latestPass_;
  std::atomic<int> passes_ = 0;
};

}  // namespace cellreel
