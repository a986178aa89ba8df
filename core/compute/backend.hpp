#pragma once

#include <memory>
#include <string>

#include "core/base/parallel.hpp"
#include "core/compute/worker.hpp"

namespace cellreel {

enum class BackendKind { Cpu, Gpu };

inline std::string nameOf(BackendKind kind) {
  return kind == BackendKind::Cpu ? "cpu" : "gpu";
}

struct DownloadCounts {
  std::size_t imageBytes = 0;
  std::size_t tableBytes = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;
  virtual BackendKind kind() const = 0;
  virtual std::string hardwareName() const = 0;
  /// The host's threads that its work may use.
  virtual int threads() const { return hardwareThreads(); }
  std::unique_ptr<Worker> makeWorker(Priority priority) { return makeWorkerOn(threads(), priority); }
  virtual std::unique_ptr<Worker> makeWorkerOn(int threads, Priority priority) = 0;
  virtual std::size_t defaultBudgetBytes() const = 0;
  /// Gives most of the memory that no frame uses back, for another library in the same process.
  virtual void releaseIdleMemory() {}
  virtual DownloadCounts downloads() const { return {}; }
  /// Why the backend can no longer be used, or nothing.
  virtual std::string failure() const { return {}; }
};

/// A GPU, or the reason why there is none.
struct GpuProbe {
  std::shared_ptr<Backend> backend;
  std::string absence;
};

}  // namespace cellreel
