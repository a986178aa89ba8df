#pragma once

#include <QWidget>

#include "ui/state/results.hpp"

namespace cellreel::ui {

/// The pages below, in tabs. The movie is measured while it is on screen.
QWidget* makeResultsPanel(Document& document, Results& results);

/// One column of the table of frames over time, with its growth or closing rate.
QWidget* makePlotPage(Document& document, Results& results);
/// The cells of the frame on view, or all tracks.
QWidget* makeTablePage(Document& document, Results& results);
/// The selected cell's curves and family.
QWidget* makeCellPage(Document& document, Results& results);
/// Regions, bad frames and corrections.
QWidget* makeMarkupPage(Document& document, Results& results);

}  // namespace cellreel::ui
