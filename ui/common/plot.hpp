#pragma once

#include <qcustomplot.h>

#include "core/base/files.hpp"

namespace cellreel::ui {

/// An empty chart in the theme's colours.
QCustomPlot* makePlot(const QString& name);
/// Ticks at powers of ten, written out.
void makeLogarithmic(QCPAxis* axis);
QCPItemText* addText(QCustomPlot* plot, QPointF place, Qt::Alignment alignment, const QString& text, QColor colour);
QCPGraph* addCurve(QCustomPlot* plot, const QString& name, QColor colour);
QColor curveColour(std::size_t index);
void savePng(const QImage& image, const Path& path);

}  // namespace cellreel::ui
