#pragma once

#include <qcustomplot.h>

#include "core/results/report/figure.hpp"

namespace cellreel::ui {

/// Gives an empty plot the figure's axes, legend and colour bar. Returns the height that they need at this width.
/// With `room`, they take that height in place of their own.
int layOutAxes(QCustomPlot& plot, const Figure& figure, int width, int room = 0);
/// Of the replicates in a series.
QCPScatterStyle symbolOf(const Figure::Series& series);

}  // namespace cellreel::ui
