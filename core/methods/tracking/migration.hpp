#pragma once

#include <array>
#include <vector>

#include "core/base/table.hpp"
#include "core/formats/frame_range.hpp"
#include "core/formats/movie.hpp"
#include "core/methods/tracking/lineage.hpp"

namespace cellreel {

struct WalkPoint {
  int frame = 0;
  double time = 0;
  Point place;
};

/// One cell's places, in the order of their frames. There may be gaps.
using Walk = std::vector<WalkPoint>;

/// A value for pairs of points that lie about equally far apart in time.
struct AtLag {
  /// The mean of their true lags.
  double lag = 0;
  double value = 0;
  double pairs = 0;
};

constexpr int turningBins = 12;

/// How a set of cells moves. Pairs of points are binned by the time between them, in steps of the usual interval, so
/// gaps and uneven times do no harm. Directions come only from steps between frames that follow each other.
struct Migration {
  Migration(const std::vector<Walk>& walks, int mostLags);

  /// The slope of the squared displacement against the lag, both as logarithms: 1 for diffusion and 2 for straight
  /// motion. It is fitted over the first quarter of the lags, and at least 3 and at most 10. NaN with fewer.
  /// It allows for the error of a place.
  double exponent() const;
  /// In which the direction's correlation falls by a factor of e. NaN unless it is seen to fall, over two lags or more.
  double persistenceTime() const;

  /// See `jitterOf`.
  double jitter;
  std::vector<AtLag> squaredDisplacement;
  /// The mean cosine of the angle between two steps of a cell.
  std::vector<AtLag> directionCorrelation;
  /// Between one step and the next, counted from 0 to 180 degrees.
  std::array<double, turningBins> turns{};
  double meanTurnDeg = NAN;
};

/// What errors of place add to the square of any displacement. Such an error makes one step undo the last, more than
/// those before it would suggest.
double jitterOf(const std::vector<Walk>& walks);

double lengthOf(const Walk& walk);
/// Its length over its duration, without what `jitter` adds.
double speedOf(const Walk& walk, double jitter);
/// By the covariance estimator of Vestergaard and others, which neither errors of place nor blur disturb. NaN for a
/// short walk.
double diffusionOf(const Walk& walk, int dimensions = 2);

/// By track, from number 1: its places within a range and before its death, in the movie's units.
std::vector<Walk> walksOf(const Lineage& lineage, const MovieInfo& info, FrameRange range);
/// The share of its path that takes a cell in a direction: anticlockwise from the right, as the frame is shown.
double forwardIndexOf(const Walk& walk, double directionDeg);

/// The mean squared displacement of all tracks, in the movie's units, up to a lag of 100 frames.
Table msdTable(const Lineage& lineage, const MovieInfo& info, FrameRange range);

}  // namespace cellreel
