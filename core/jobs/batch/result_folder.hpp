#pragma once

#include "core/jobs/batch/experiment.hpp"
#include "core/methods/measuring/size_estimate.hpp"

namespace cellreel {

/// The experiment's stages with what other movies have settled in them, and what that had to say.
struct StagesInUse {
  std::vector<Stage> stages;
  std::vector<std::string> notices;
  /// By stage id: the sizes of cells that the position showed itself, and the diameters that it takes from others.
  std::map<std::string, SizeEstimate> estimates{};
  std::map<std::string, double> borrowed{};
};

/// The results of one position. Their record is written last, and says what they were made from.
class ResultFolder {
 public:
  /// Opens the position's movie. Both arguments must outlive it.
  ResultFolder(const Experiment& experiment, const BatchPosition& position);

  const Source& source() const { return source_; }
  /// Nothing unless the results are whole, and made from the movie and the experiment as they are now.
  std::optional<Json> currentRecord() const;
  /// Returns the notices.
  std::vector<std::string> compute(Engine& engine, const StagesInUse& inUse, const Progress& progress,
                                   const std::stop_token& stop) const;

 private:
  const Experiment& experiment_;
  const BatchPosition& position_;
  Path path_;
  Source source_;
  Json origin_;
};

/// As `StagesInUse::estimates`.
std::map<std::string, SizeEstimate> estimatesInRecord(const Json& record);

}  // namespace cellreel
