#pragma once

#include "core/methods/inspection/movie_check.hpp"
#include "core/results/subject.hpp"
#include "core/results/table.hpp"

namespace cellreel {

/// One measured stage in one frame.
struct StageTables {
  /// One row for each cell, in the order of their labels.
  Table cells;
  /// One row.
  Table frame;
};

/// The columns, without rows.
StageTables emptyTablesOf(const Subject& subject, const MovieInfo& movie);
/// `empty` with the values of one frame. Columns that were not set stay blank.
StageTables filledTables(StageTables empty, const Columns& columns, int frame, const MovieInfo& movie);
/// Sets the column `warning` of a table of frames.
void fillWarnings(Table& frames, const MovieCheck& check);
/// Those that can be fitted through its table of frames.
std::vector<Rate> ratesOf(const Subject& subject, const MovieInfo& movie);

}  // namespace cellreel
