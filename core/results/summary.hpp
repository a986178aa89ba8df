#pragma once

#include "core/base/json.hpp"
#include "core/formats/frame_range.hpp"
#include "core/formats/movie.hpp"
#include "core/methods/tracking/lineage.hpp"
#include "core/results/table.hpp"

// Results that span the frames. Time is in seconds where the movie is calibrated, and otherwise in frames.
namespace cellreel {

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

enum class RateKind { None, Growth, Closing };
RateKind rateKindOf(const Table& frames, std::string_view column);

/// A least-squares line through a column's values above 0 within `range`, or for growth through their logarithms. It
/// needs three, and growth must be clear.
std::optional<Trend> fitRate(const Table& frames, std::string_view column, FrameRange range);

/// The doubling times of count and confluence, or a wound's closing rates, each with its R². Null where there is none.
Json summarise(const Table& frames, FrameRange range);

}  // namespace cellreel
