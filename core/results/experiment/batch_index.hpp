#pragma once

#include <set>

#include "core/base/csv.hpp"
#include "core/base/json.hpp"
#include "core/results/experiment/site.hpp"

namespace cellreel {

constexpr int batchRecordVersion = 1;
constexpr const char* cellTableName = "cells.csv";
constexpr const char* summaryName = "summary.csv";
/// Where a batch keeps its conditions.
constexpr const char* layoutName = "layout.csv";
constexpr const char* recordName = "record.json";

/// What a batch notes about its folder.
struct BatchIndex {
  struct Entry {
    Site site;
    /// Of its results, within the batch's.
    std::string folder;
    /// `checksumOfOrigin` when the tables were joined, or nothing if it had no results.
    std::string origin;
  };

  /// Empty if no batch has used the folder.
  static BatchIndex read(const Path& folder);
  void write(const Path& folder) const;

  /// The names of the files that batches have written, beside the positions' own folders.
  std::set<std::string> tables;
  /// Those of the joined tables. Versions up to 0.2.0 listed none.
  std::vector<Entry> entries;
};

/// The positions of its joined tables, whichever version wrote them.
std::vector<BatchIndex::Entry> entriesOfBatch(const Path& folder, const BatchIndex& index);
/// A position's record. Null unless it has a sound one.
Json readRecord(const Path& positionFolder);
/// Stands for all that the results were made from.
std::string checksumOfOrigin(const Json& record);
/// Eight hexadecimal digits that are the same on every machine.
std::string checksumOf(std::string_view text);

}  // namespace cellreel
