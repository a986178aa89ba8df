#pragma once

#include <QTabWidget>

#include "ui/state/workspace.hpp"

namespace cellreel::ui {

/// The pages below, in tabs. The movie is measured while one that needs it is on screen.
class ResultsPanel : public QWidget {
 public:
  /// `tearOff` gets a button.
  ResultsPanel(Workspace& workspace, QAction* tearOff);

  void showRegions() { tabs_->setCurrentWidget(regions_); }
  void showSelectedCell() { tabs_->setCurrentWidget(cell_); }
  void showAnswer() { tabs_->setCurrentIndex(0); }
  void showMovies() { tabs_->setCurrentWidget(movies_); }
  void showPlots() { tabs_->setCurrentWidget(plots_); }
  void showExplore() { tabs_->setCurrentWidget(explore_); }
  void showLineage() { tabs_->setCurrentWidget(lineage_); }
  void showCorrections() { tabs_->setCurrentIndex(tabs_->count() - 1); }
  void showDoubts() { tabs_->setCurrentWidget(doubts_); }
  bool showsRegions() const { return tabs_->currentWidget() == regions_; }
  /// The page in front does not follow the selected cell.
  bool showsNoCell() const { return showsRegions() || tabs_->currentWidget() == plots_; }

 protected:
  void showEvent(QShowEvent* /*event*/) override { watch(); }
  void hideEvent(QHideEvent* /*event*/) override { watch(); }

 private:
  void watch();

  Results& results_;
  QTabWidget* tabs_ = new QTabWidget;
  QWidget* movies_;
  QWidget* plots_;
  QWidget* explore_;
  QWidget* table_;
  QWidget* cell_;
  QWidget* lineage_;
  QWidget* doubts_;
  QWidget* regions_;
  QWidget* footer_ = new QWidget;
};

constexpr QMargins pageMargins(0, 4, 0, 0);

/// The movies that are compared, and their conditions.
QWidget* makeMoviesPage(Document& document);
/// Both make an experiment of the open movie.
void addToExperiment(Document& document, const QStringList& movies);
void askToAddMovies(QWidget& window, Document& document);
/// One column of the table of frames over time, with its growth or closing rate.
QWidget* makePlotPage(Document& document, Results& results);
/// A histogram and a scatter plot, in which cells are marked and gated.
QWidget* makeExplorePage(Document& document, Results& results);
/// All cells over time as a heat map, and the marked ones as lines.
QWidget* makeTracesPage(Document& document, Results& results);
/// Cells or tracks, with the marked ones lit.
QWidget* makeTablePage(Document& document, Results& results);
/// The selected cell's curves and family.
QWidget* makeCellPage(Document& document, Results& results);
/// All families as trees, in which tracks are mended.
QWidget* makeLineagePage(Document& document, Results& results);
/// What most likely needs mending, with pictures.
QWidget* makeDoubtsPage(Workspace& workspace);
/// The shapes, with their traces, profiles and kymographs.
QWidget* makeRegionsPage(Workspace& workspace);
/// Included and excluded regions, bad frames and corrections.
QWidget* makeMarkupPage(Document& document, Results& results);

}  // namespace cellreel::ui
