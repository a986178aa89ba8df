#pragma once

#include "core/jobs/batch/experiment.hpp"
#include "core/jobs/export/export.hpp"

namespace cellreel {

constexpr int batchRecordVersion = 1;
constexpr const char* cellTableName = "cells.csv";

/// The experiment's stages or their frozen form, and what freezing them had to say.
struct ChainInUse {
  std::vector<Stage> stages;
  std::vector<std::string> notices;
};

/// The results of one field. Their record is written last, and says what they were made from.
class ResultFolder {
 public:
  /// Opens the field's movie. Both arguments must outlive it.
  ResultFolder(const Experiment& experiment, const Field& field);

  const Source& source() const { return source_; }
  /// Nothing unless the results are whole, and made from the movie and the experiment as they are now.
  std::optional<Json> currentRecord() const;
  /// Returns the notices.
  std::vector<std::string> compute(Engine& engine, const ChainInUse& chain, const Progress& progress,
                                   const std::stop_token& stop) const;

 private:
  /// Null without a sound one.
  Json storedRecord() const;

  const Experiment& experiment_;
  const Field& field_;
  Path path_;
  Source source_;
  Json origin_;
};

}  // namespace cellreel
