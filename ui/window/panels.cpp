#include "ui/window/panels.hpp"

#include <QSettings>

#include "core/engine/recipe/recipe_check.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/layers/layers_panel.hpp"
#include "ui/panels/movie_panel.hpp"
#include "ui/recipe/gallery.hpp"
#include "ui/speed/speed_panel.hpp"

namespace cellreel::ui {
namespace {

/// A stored layout of another version names other panels, and is passed over.
constexpr int layoutVersion = 4;
/// A narrower window cannot hold the questions, the movie and the results side by side.
constexpr int roomForThreeColumns = 1200;

void bringForward(QDockWidget* dock) {
  dock->show();
  dock->raise();
}

}  // namespace

Panels::Panels(QMainWindow& window, Workspace& workspace, MovieView& view)
    : QObject(&window),
      window_(window),
      recipePanel_(new RecipePanel(workspace.document, workspace.preview)),
      results_(new ResultsPanel(workspace, dressed(tearOff_, "compare"))),
      moviePanel_(new MoviePanel(workspace.document)) {
  Document& document = workspace.document;
  auto* gallery = new Gallery(document, workspace.preview, view);
  QWidget* layers = makeLayersPanel(document, workspace.preview);
  auto* speed = new SpeedPanel(document, workspace.preview);
  viewActions_ = layers->actions() + speed->actions();
  viewActions_.emplace_back(new QAction(this))->setSeparator(true);

  window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);

  recipesDock_ = addDock("Questions", gallery, Qt::LeftDockWidgetArea);
  stagesDock_ = addDock("Stages", recipePanel_, Qt::LeftDockWidgetArea);
  layersDock_ = addDock("Layers", scrolling(layers), Qt::RightDockWidgetArea);
  timesDock_ = addDock("Computing Time", scrolling(speed), Qt::RightDockWidgetArea);
  window.tabifyDockWidget(recipesDock_, stagesDock_);
  movieDock_ = addDock("Movie", scrolling(moviePanel_), Qt::RightDockWidgetArea);
  window.tabifyDockWidget(layersDock_, movieDock_);
  addResults();
  showResults()->setShortcut(Qt::Key_R);
  dressed(showResults(), "results", tr("The answer, with figures, tables, gates and the regions' traces."));
  tearOff_->setCheckable(true);
  connect(tearOff_, &QAction::triggered, this, [this](bool on) {
    // Without its own title bar, the system gives it one.
    delete resultsDock_->titleBarWidget();
    resultsDock_->setTitleBarWidget(on ? nullptr : new QWidget);
    resultsDock_->setFloating(on);
    if (on) resultsDock_->setGeometry(window_.geometry().adjusted(120, 120, -40, -40));
    bringForward(resultsDock_);
  });
  connect(resultsDock_, &QDockWidget::topLevelChanged, tearOff_, &QAction::setChecked);
  viewActions_ << tearOff_;
  followTheResults(workspace);
  resultActions_.emplace_back(window.addAction(tr("Pixel Size and Frame Interval"), this, [this] { showMovie(); }))
      ->setWhatsThis(tr("Calibrate the movie, so that lengths are in µm and times in seconds."));

  viewActions_ << window.addAction(tr("Reset the &Layout"), this,
                                   [this] { window_.restoreState(usualLayout_, layoutVersion); });
  QAction* light = viewActions_.emplace_back(window.addAction(tr("Light T&heme"), this, theme::setLight));
  light->setCheckable(true);
  light->setChecked(theme::isLight());

  const auto showRecipe = [this] { showStages(); };
  connect(gallery, &Gallery::chosen, this, [this, &document] {
    givesTables(document.recipe()) ? openResults(&ResultsPanel::showAnswer) : showStages();
  });
  connect(gallery, &Gallery::tuneRequested, this, showRecipe);
  connect(recipePanel_, &RecipePanel::added, this, showRecipe);
  connect(recipePanel_->actions().front(), &QAction::triggered, this, showRecipe);
}

void Panels::showMovie() const {
  bringForward(movieDock_);
}

void Panels::askForZStep() const {
  showMovie();
  moviePanel_->zStepField().setFocus();
}

void Panels::showStages() const {
  bringForward(stagesDock_);
}

void Panels::showMovies() {
  openResults(&ResultsPanel::showMovies);
}

void Panels::showCorrections() {
  openResults(&ResultsPanel::showCorrections);
}

QDockWidget* Panels::addDock(const QString& name, QWidget* panel, Qt::DockWidgetArea area) {
  auto* dock = new QDockWidget(name, &window_);
  dock->setObjectName(name);
  dock->setWidget(panel);
  panel->setMinimumWidth(240);
  // Its tab names it already.
  dock->setTitleBarWidget(new QWidget);
  window_.addDockWidget(area, dock);
  viewActions_ << dock->toggleViewAction();
  return dock;
}

void Panels::addResults() {
  // Behind another tab they are hidden, so that they take no room and measure nothing.
  resultsDock_ = addDock("Results", widgetWith(column({results_})), Qt::RightDockWidgetArea);
  resultsDock_->widget()->setMinimumSize(0, 100);
  results_->hide();
  window_.tabifyDockWidget(movieDock_, resultsDock_);
  viewActions_.back() = showResults_;
  showResults_->setCheckable(true);
  connect(showResults_, &QAction::triggered, this, [this](bool on) {
    if (resultsDock_->isFloating())
      resultsDock_->setVisible(on);
    else
      bringForward(on ? resultsDock_ : layersDock_);
  });
  connect(resultsDock_, &QDockWidget::visibilityChanged, this, [this](bool inFront) {
    showResults_->setChecked(inFront);
    makeRoomForResults(inFront && !resultsDock_->isFloating());
    results_->setVisible(inFront);
  });
}

void Panels::makeRoomForResults(bool needed) {
  if (std::exchange(hasRoomForResults_, needed) == needed) return;
  for (QDockWidget* dock : std::exchange(displaced_, {})) dock->show();
  for (QDockWidget* dock : {stagesDock_, recipesDock_})
    if (needed && window_.width() < roomForThreeColumns && !dock->isHidden()) displaced_.emplace_back(dock)->hide();
  post(this, [this] { shareTheWidth(); });
}

void Panels::shareTheWidth() {
  const int width = window_.width();
  const int left = width < (hasRoomForResults_ ? 1500 : roomForThreeColumns) ? 260 : 306;
  const int right = hasRoomForResults_ ? greater(570, width * 21 / 50) : clamped(width / 5, 240, 340);
  window_.resizeDocks({recipesDock_, timesDock_->isHidden() ? layersDock_ : timesDock_}, {left, right}, Qt::Horizontal);
}

void Panels::openResults(const ShowPage& showPage) {
  showPage(*results_);
  bringForward(resultsDock_);
}

void Panels::followTheResults(Workspace& workspace) {
  const auto addPage = [&](const QString& text, const QString& help, const ShowPage& showPage) {
    resultActions_.emplace_back(window_.addAction(text, this, [this, showPage] { openResults(showPage); }))
        ->setWhatsThis(help);
  };
  addPage(tr("Answer and Figures"), tr("Every figure of this movie, to finish and to save."),
          &ResultsPanel::showAnswer);
  addPage(tr("Compare Movies"), tr("Add movies and conditions, for statistics and figures of all."),
          &ResultsPanel::showMovies);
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
    if (!results_->isVisible() || results_->showsNoCell()) openResults(&ResultsPanel::showSelectedCell);
  });
}

void Panels::arrange(Document& document) {
  shareTheWidth();
  window_.resizeDocks({layersDock_, timesDock_}, {window_.height() * 2 / 3, window_.height() / 6}, Qt::Vertical);
  layersDock_->raise();
  usualLayout_ = window_.saveState(layoutVersion);
  window_.restoreState(QSettings().value("docks").toByteArray(), layoutVersion);

  hideUntilThereIsWork(document);
}

void Panels::hideUntilThereIsWork(Document& document) {
  waitingLayout_ = window_.saveState(layoutVersion);
  for (QDockWidget* dock : window_.findChildren<QDockWidget*>()) dock->hide();
  const auto showPanels = [this, &document] {
    if (!waitingLayout_ || (!document.hasMovie() && document.recipe().stages.empty())) return;
    window_.restoreState(*std::exchange(waitingLayout_, {}), layoutVersion);
    // A movie without a recipe needs a question; one with a recipe is ready to be tuned.
    (document.recipe().stages.empty() ? recipesDock_ : stagesDock_)->raise();
  };
  for (const auto change : {&Document::movieChanged, &Document::recipeChanged})
    connect(&document, change, this, showPanels);
}

void Panels::storeLayout() const {
  // Otherwise they would stay hidden at the next start.
  for (QDockWidget* dock : displaced_) dock->show();
  QSettings().setValue("docks", waitingLayout_.value_or(window_.saveState(layoutVersion)));
}

}  // namespace cellreel::ui
