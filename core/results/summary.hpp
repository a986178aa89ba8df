#pragma once

#include "core/base/json.hpp"
#include "core/formats/frame_range.hpp"
#include "core/formats/movie.hpp"
#include "core/methods/tracking/lineage.hpp"
#include "core/results/table.hpp"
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

/// One row for each track, over the part of it that lies within `range`.
Table trackTable(const Lineage& lineage, const MovieInfo& info, FrameRange range);

struct Trend {
  /// Of the values, or of their natural logarithm.
  double slope = 0;
  double intercept = 0;
  double rSquared = 0;
};

/// The time of each row of the table of frames.
std::vector<double> timesOf(const Table& frames);
/// All frames, unless a range is given. Throws if that starts beyond the movie.
FrameRange fitRange(std::optional<FrameRange> given, int frameCount);

/// A least-squares line through the rate's values above 0 within `range`, or for growth through their logarithms. It
/// needs three, and growth must be clear.
std::optional<Trend> fitRate(const Table& frames, const Rate& rate, FrameRange range);

/// The doubling times and closing rates, with their R². Null where there is none.
Json summarise(const Table& frames, const std::vector<Rate>& rates, FrameRange range);

}  // namespace cellreel
