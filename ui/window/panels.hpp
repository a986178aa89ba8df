#pragma once

#include <QDockWidget>
#include <QMainWindow>

#include "ui/panels/movie_panel.hpp"
#include "ui/recipe/recipe_panel.hpp"
#include "ui/results/results_panel.hpp"
#include "ui/view/movie_view.hpp"

namespace cellreel::ui {

/// The docked panels around the view, and when each comes to the front.
class Panels : public QObject {
 public:
  Panels(QMainWindow& window, Workspace& workspace, MovieView& view);

  /// Once the window has its size and its toolbar.
  void arrange(Document& document);
  void storeLayout() const;

  /// Each brings a panel to the front.
  void showMovie() const;
  void askForZStep() const;
  void showStages() const;
  void showMovies();
  void showCorrections();
  RecipePanel& recipePanel() const { return *recipePanel_; }
  QAction* showResults() const { return showResults_; }
  QList<QAction*> resultsToggles() const { return {showResults(), tearOff_}; }
  const QList<QAction*>& viewActions() const { return viewActions_; }
  /// Those that open a page of the results, or the calibration.
  const QList<QAction*>& resultActions() const { return resultActions_; }

 private:
  using ShowPage = std::function<void(ResultsPanel&)>;

  void openResults(const ShowPage& showPage);
  QDockWidget* addDock(const QString& name, QWidget* panel, Qt::DockWidgetArea area);
  void addResults();
  void makeRoomForResults(bool needed);
  void shareTheWidth();
  void hideUntilThereIsWork(Document& document);
  void followTheResults(Workspace& workspace);

  QMainWindow& window_;
  RecipePanel* recipePanel_;
  QAction* showResults_ = new QAction(tr("Results"), this);
  QAction* tearOff_ = new QAction(tr("Results in Their Own Window"), this);
  ResultsPanel* results_;
  QDockWidget* recipesDock_ = nullptr;
  QDockWidget* stagesDock_ = nullptr;
  QDockWidget* movieDock_ = nullptr;
  QDockWidget* timesDock_ = nullptr;
  MoviePanel* moviePanel_;
  QDockWidget* layersDock_ = nullptr;
  QDockWidget* resultsDock_ = nullptr;
  QList<QAction*> viewActions_;
  QList<QAction*> resultActions_;
  bool hasRoomForResults_ = false;
  /// Those that a narrow window has hidden for the results.
  QList<QDockWidget*> displaced_;
  QByteArray usualLayout_;
  /// While the panels wait for a movie.
  std::optional<QByteArray> waitingLayout_;
};

}  // namespace cellreel::ui
