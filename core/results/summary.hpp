#pragma once

#include "core/base/json.hpp"
#include "core/base/table.hpp"
#include "core/formats/frame_range.hpp"
#include "core/formats/movie.hpp"
#include "core/methods/tracking/lineage.hpp"
#include "core/methods/tracking/track_table.hpp"
#include "core/stages/assay.hpp"

// Results that span the frames. Time is in seconds where the movie is calibrated, and otherwise in frames.
namespace cellreel {

/// Notes which tracks the tables of cells hold, since a stage after tracking may drop some.
class TrackCensus {
 public:
  void add(int frame, const Table& cells);
  Lineage thatRemain(const Lineage& lineage) const { return lineage.keeping(labelsByFrame_); }

 private:
  std::map<int, std::vector<u32>> labelsByFrame_;
};

}  // namespace cellreel
