#pragma once

#include "core/base/system/folder_lock.hpp"
#include "core/engine/engines.hpp"
#include "core/jobs/batch/experiment.hpp"

namespace cellreel {

enum class PositionState { Running, Done, UpToDate, Failed };

/// One of several parts of a batch, which together compute all positions.
struct Shard {
  int index = 0;
  int count = 1;

  bool takes(const BatchPosition& position) const { return position.turn % count == index; }
};

/// Never called from two threads at once. Either may throw `Cancelled`.
struct BatchListener {
  /// `messages` are the notices, or why it failed.
  std::function<void(std::size_t position, PositionState state, const std::vector<std::string>& messages)> onPosition;
  /// Of all positions together.
  std::function<void(double share)> onProgress;
};

/// Creates the experiment's folder. Throws if the experiment cannot run at all, or its tables would replace files that
/// no batch wrote.
/// The folder is this batch's while the lock lives, or with `shard` that of all shards.
[[nodiscard]] FolderLock prepareBatch(const Experiment& experiment, bool shard = false);

/// Computes the positions that are not up to date: on each of `machines` one at a time, or several if their frames are
/// small. A position that fails does not stop the others.
void runBatch(const Experiment& experiment, const std::vector<BatchPosition>& positions,
              const std::vector<Engines*>& machines, BackendChoice backend, const BatchListener& listener,
              const std::stop_token& stop = {}, Shard shard = {});

}  // namespace cellreel
