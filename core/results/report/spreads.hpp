#pragma once

#include "core/results/report/figure.hpp"

namespace cellreel {

// Each draws the spread of some finite values about `x`, less than one unit wide. Too few values give nothing.

/// Quartiles, and whiskers to the farthest values within 1.5 times their distance.
std::vector<Figure::Series> boxOf(std::vector<double> values, double x, FigureColour colour);
/// A Gaussian estimate of the density with Scott's bandwidth, from the least value to the greatest.
std::vector<Figure::Series> violinOf(const std::vector<double>& values, double x, FigureColour colour);

}  // namespace cellreel
