#pragma once

#include "core/base/json.hpp"
#include "core/measure/table.hpp"
#include "core/movie/frame_range.hpp"
#include "core/movie/movie.hpp"
#include "core/track/lineage.hpp"

// Results that span the frames. Time is in seconds where the movie is calibrated, and otherwise in frames.
namespace cellreel {

/// One row for each track, over the part of it that lies within `range`.
Table trackTable(const Lineage& lineage, const MovieInfo& info, FrameRange range);

struct Trend {
  /// Of the values, or of their natural logarithm.
  double slope = 0;
  double intercept = 0;
  double rSquared = 0;
  /// The slope is over three standard errors from 0.
  bool clear = false;

  bool rises() const { return clear && slope > 0; }
};

/// The time of each row of the table of frames.
std::vector<double> timesOf(const Table& frames);
/// A least-squares line through a column's values above 0 within `range`. It needs three.
std::optional<Trend> fitTrend(const Table& frames, std::string_view column, FrameRange range, bool logarithmic);

/// The doubling times of count and confluence, or a wound's closing rates, each with its R². Null where there is none.
Json summarise(const Table& frames, FrameRange range);

}  // namespace cellreel
