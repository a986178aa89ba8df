#pragma once

#include "core/batch/experiment.hpp"
#include "core/export/export.hpp"

namespace cellreel {

constexpr int batchRecordVersion = 1;
constexpr const char* cellTableName = "cells.csv";

/// The results of one field. Their record is written last, and says what they were made from.
class ResultFolder {
 public:
  /// Opens the field's movie. Both arguments must outlive it.
  ResultFolder(const Experiment& experiment, const Field& field);

  const Path& path() const { return path_; }
  const Source& source() const { return source_; }
  /// Nothing unless the results are whole, and made from the movie and the experiment as they are now.
  std::optional<Json> currentRecord() const;
  /// `recipe` is the experiment's, or its frozen form. Returns the notices.
  std::vector<std::string> compute(Engine& engine, const Recipe& recipe, const Progress& progress,
                                   const std::stop_token& stop) const;

 private:
  std::map<std::string, std::uintmax_t> ownFiles() const;

  const Experiment& experiment_;
  const Field& field_;
  Path path_;
  Source source_;
  Json origin_;
};

}  // namespace cellreel
