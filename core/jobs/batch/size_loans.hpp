#pragma once

#include <mutex>

#include "core/jobs/batch/result_folder.hpp"

namespace cellreel {

/// Lends the size of the experiment's cells to positions that show none, or only debris. What a position gets depends
/// only on the list of all positions, so shards agree.
class SizeLoans {
 public:
  /// Both must outlive it.
  SizeLoans(const Experiment& experiment, const std::vector<BatchPosition>& positions);

  /// From any thread. It reads a few frames of up to nine positions, unless their records have the estimates.
  StagesInUse stagesFor(std::size_t position, Engine& engine, const Progress& progress, const std::stop_token& stop);

 private:
  struct Known {
    /// It may be among them itself.
    std::set<std::size_t> peers;
    std::optional<std::map<std::string, SizeEstimate>> estimates;
    std::mutex mutex;
  };

  std::map<std::string, SizeEstimate> estimatesOf(std::size_t position, Engine& engine, const Progress& progress,
                                                  const std::stop_token& stop);

  const Experiment& experiment_;
  const std::vector<BatchPosition>& positions_;
  /// The stages that would measure the cells themselves.
  std::vector<int> stages_;
  std::vector<Known> known_;
};

}  // namespace cellreel
