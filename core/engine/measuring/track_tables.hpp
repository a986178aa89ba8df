#pragma once

#include "core/engine/measuring/subject.hpp"

namespace cellreel {

/// What a measured stage's cells do over a range of frames. A table that it does not have has no columns.
struct TrackTables {
  /// A row for each track, or for each cell that keeps its number without one.
  Table tracks{};
  Table events{};

  /// Drops the rows of all other labels.
  void keepLabels(const std::function<bool(u32)>& keeps);
};

/// Those that its assays add, and all.
std::vector<Column> assayedTrackColumnsOf(const Subject& subject, const MovieInfo& movie);
std::vector<Column> trackColumnsOf(const Subject& subject, const MovieInfo& movie);
/// `lineage` is the subject's, or a part of it. Until that is known, there are no rows.
TrackTables trackTablesOf(const Subject& subject, const Lineage* lineage, const MovieInfo& movie, FrameRange range);

}  // namespace cellreel
