#include "ui/window/panels.hpp"

#include <QSettings>

#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/layers/layers_panel.hpp"
#include "ui/panels/movie_panel.hpp"
#include "ui/recipe/gallery.hpp"
#include "ui/speed/speed_panel.hpp"

namespace cellreel::ui {
namespace {

/// A stored layout of another version names other panels, and is passed over.
constexpr int layoutVersion = 2;

void bringForward(QDockWidget* dock) {
  dock->show();
  dock->raise();
}

}  // namespace

Panels::Panels(QMainWindow& window, Workspace& workspace, MovieView& view)
    : QObject(&window),
      window_(window),
      recipePanel_(new RecipePanel(workspace.document, workspace.preview)),
      results_(new ResultsPanel(workspace)) {
  Document& document = workspace.document;
  auto* gallery = new Gallery(document, workspace.preview, view);
  QWidget* layers = makeLayersPanel(document, workspace.preview);
  auto* speed = new SpeedPanel(document, workspace.preview);
  viewActions_ = layers->actions() + speed->actions();
  viewActions_.emplace_back(new QAction(this))->setSeparator(true);

  window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
  window.setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  recipesDock_ = addDock("Recipes", gallery, Qt::LeftDockWidgetArea);
  QDockWidget* recipeDock = addDock("Chain", recipePanel_, Qt::LeftDockWidgetArea);
  // Stored layouts know it by its first name.
  recipeDock->setWindowTitle(tr("Stages"));
  layersDock_ = addDock("Layers", scrolling(layers), Qt::RightDockWidgetArea);
  window.tabifyDockWidget(recipesDock_, recipeDock);
  QDockWidget* movieDock = addDock("Movie", scrolling(new MoviePanel(document)), Qt::RightDockWidgetArea);
  window.tabifyDockWidget(layersDock_, movieDock);
  window.tabifyDockWidget(layersDock_, addDock("Speed", scrolling(speed), Qt::RightDockWidgetArea));
  resultsDock_ = addDock("Results", results_, Qt::BottomDockWidgetArea);
  resultsDock_->hide();
  showResults()->setShortcut(Qt::Key_R);
  dressed(showResults(), "results", tr("Plots, tables, gates and the regions' traces."));
  followTheResults(workspace);
  resultActions_
      .emplace_back(
          window.addAction(tr("Pixel Size and Frame Interval"), this, [movieDock] { bringForward(movieDock); }))
      ->setWhatsThis(tr("Calibrate the movie, so that lengths are in µm and times in seconds."));

  viewActions_ << window.addAction(tr("Reset the &Layout"), this,
                                   [this] { window_.restoreState(usualLayout_, layoutVersion); });
  QAction* light = viewActions_.emplace_back(window.addAction(tr("Light T&heme"), this, theme::setLight));
  light->setCheckable(true);
  light->setChecked(theme::isLight());

  const auto showRecipe = [recipeDock] { bringForward(recipeDock); };
  connect(gallery, &Gallery::tuneRequested, this, showRecipe);
  connect(recipePanel_, &RecipePanel::added, this, showRecipe);
  connect(recipePanel_->actions().front(), &QAction::triggered, this, showRecipe);
  // A movie without a recipe needs the gallery; one with a recipe is ready to be tuned.
  connect(
      &document, &Document::movieChanged, this,
      [this, recipeDock, &document] { (document.recipe().stages.empty() ? recipesDock_ : recipeDock)->raise(); },
      Qt::SingleShotConnection);
}

QDockWidget* Panels::addDock(const QString& name, QWidget* panel, Qt::DockWidgetArea area) {
  auto* dock = new QDockWidget(name, &window_);
  dock->setObjectName(name);
  dock->setWidget(panel);
  if (area != Qt::BottomDockWidgetArea) panel->setMinimumWidth(240);
  // Its tab names it already.
  dock->setTitleBarWidget(new QWidget);
  window_.addDockWidget(area, dock);
  viewActions_ << dock->toggleViewAction();
  return dock;
}

void Panels::openResults(const ShowPage& showPage) {
  showPage(*results_);
  resultsDock_->show();
}

void Panels::followTheResults(Workspace& workspace) {
  const auto addPage = [&](const QString& text, const QString& help, const ShowPage& showPage) {
    resultActions_.emplace_back(window_.addAction(text, this, [this, showPage] { openResults(showPage); }))
        ->setWhatsThis(help);
  };
  addPage(tr("Regions' Traces and Kymograph"), tr("Intensity over time, ΔF/F, line profile, and ImageJ ROIs."),
          &ResultsPanel::showRegions);
  addPage(tr("Explore and Gate the Cells"), tr("A histogram and a scatter plot, on which to keep or drop cells."),
          &ResultsPanel::showExplore);
  addPage(tr("Lineage Trees"), tr("All families over time. Break and join tracks, set parents, and mark deaths."),
          &ResultsPanel::showLineage);
  connect(&workspace.results.doubts(), &DoubtQueue::shown, this, [this] { openResults(&ResultsPanel::showDoubts); });
  connect(&workspace.document, &Document::followingChanged, this, [this, &workspace] {
    if (workspace.document.following()) openResults(&ResultsPanel::showPlots);
  });
  connect(&workspace.shapes, &ShapeSelection::added, this, [this] { openResults(&ResultsPanel::showRegions); });
  connect(&workspace.results.selection(), &CellSelection::picked, this, [this] {
    if (!resultsDock_->isVisible() || results_->showsNoCell()) openResults(&ResultsPanel::showSelectedCell);
  });
}

void Panels::arrange() {
  window_.resizeDocks({recipesDock_, layersDock_},
                      {window_.width() < 1200 ? 240 : 306, clamped(window_.width() / 5, 240, 340)}, Qt::Horizontal);
  layersDock_->raise();
  usualLayout_ = window_.saveState(layoutVersion);
  window_.restoreState(QSettings().value("docks").toByteArray(), layoutVersion);
  recipesDock_->raise();
}

void Panels::storeLayout() const {
  QSettings().setValue("docks", window_.saveState(layoutVersion));
}

}  // namespace cellreel::ui
