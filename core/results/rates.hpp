#pragma once

#include <set>

#include "core/base/json.hpp"
#include "core/base/table.hpp"
#include "core/formats/frame_range.hpp"
#include "core/methods/statistics/line_fit.hpp"
#include "core/stages/assay.hpp"

// Doubling times and closing rates. Time is in seconds where the movie is calibrated, and otherwise in frames.
namespace cellreel {

/// The frames that may be fitted.
struct FitChoice {
  /// Without one, growth is fitted over its exponential part.
  std::optional<FrameRange> range;
  /// Those that the check of the movie warns of.
  std::set<int> unfit;
};

struct RateFit {
  /// Through the values above 0, or for growth through their logarithms. Nothing if the fit is poor.
  std::optional<LineFit> line;
  FrameRange frames;
  /// Why there is no line, and which frames were left out; or nothing.
  std::string note;
};

bool isTimed(const Table& frames);
/// The time of each row of the table of frames.
std::vector<double> timesOf(const Table& frames);
/// Throws if the range starts beyond the movie.
void requireFitWithin(std::optional<FrameRange> range, int frameCount);

RateFit fitRate(const Table& frames, const Rate& rate, const FitChoice& choice);

/// The one measure that each rate gives.
std::vector<Column> rateColumns(const Table& frames, const std::vector<Rate>& rates);

struct RateSummary {
  RateSummary(const Table& frames, const std::vector<Rate>& fitted, const FitChoice& choice);

  /// The doubling times and closing rates, with their R². Null where there is none.
  Json rates = Json::object();
  /// The fronts' speed, and each fit's interval, frames and note. Tables list them last, since scripts may count on the
  /// places of the other columns.
  Json details = Json::object();
};

}  // namespace cellreel
