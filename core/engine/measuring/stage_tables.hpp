#pragma once

#include "core/base/table.hpp"
#include "core/engine/measuring/subject.hpp"
#include "core/methods/inspection/movie_check.hpp"

namespace cellreel {

/// One measured stage in one frame.
struct StageTables {
  /// One row for each cell, in the order of their labels.
  Table cells;
  /// One row.
  Table frame;

  void serialize(auto& archive) { archive(cells, frame); }
};

/// The columns, without rows.
StageTables emptyTablesOf(const Subject& subject, const MovieInfo& movie);
/// Those of its cells, and then the further ones of its tracks.
std::vector<Column> columnsOf(const Subject& subject, const MovieInfo& movie);
/// The tables of one frame. Columns that were not set stay blank.
StageTables filledTables(Table emptyFrame, Columns columns);
/// Sets the column `warning` of a table of frames.
void fillWarnings(Table& frames, const MovieCheck& check);
/// Those that can be fitted through its table of frames.
std::vector<Rate> ratesOf(const Subject& subject, const MovieInfo& movie);

}  // namespace cellreel
