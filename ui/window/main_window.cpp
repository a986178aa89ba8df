#include "ui/window/main_window.hpp"

#include <QApplication>
#include <QCloseEvent>
#include <QDockWidget>
#include <QFileInfo>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedLayout>

#include "ui/chain/chain_panel.hpp"
#include "ui/chain/gallery.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/export/export_dialog.hpp"
#include "ui/panels/display_panel.hpp"
#include "ui/panels/movie_panel.hpp"
#include "ui/results/results_panel.hpp"
#include "ui/speed/speed_panel.hpp"
#include "ui/timeline/timeline.hpp"
#include "ui/tools/tool_bar.hpp"
#include "ui/view/welcome.hpp"
#include "ui/window/keyboard.hpp"
#include "ui/window/status_bar.hpp"

namespace cellreel::ui {

MainWindow::MainWindow(Workspace& workspace, FramePresenter* presenter)
    : workspace_(workspace),
      document_(workspace.document),
      preview_(workspace.preview),
      view_(new MovieView(document_, preview_, presenter)),
      files_(*this, document_, *messages_),
      exporter_(document_, preview_, *view_),
      recovery_(document_, *messages_) {
  setAcceptDrops(true);
  auto* timeline = new Timeline(document_, preview_, workspace.player, workspace.inspector);
  auto* tools = new ToolBar(document_, workspace.results, workspace.tutor, *view_, addResults()->toggleViewAction());
  setCentralWidget(makeCentre(tools, timeline));
  setStatusBar(makeStatusBar(document_, preview_, *view_, exporter_));
  addFileCommands(*menuBar()->addMenu(tr("&File")));
  QMenu* editMenu = menuBar()->addMenu(tr("&Edit"));
  QMenu* viewMenu = menuBar()->addMenu(tr("&View"));
  menuBar()->addMenu(tr("&Go"))->addActions(timeline->actions());
  menuBar()->addMenu(tr("&Cells"))->addActions(tools->actions());
  QMenu* helpMenu = menuBar()->addMenu(tr("&Help"));
  helpMenu->addAction(tr("&Shortcuts"), Qt::Key_F1, this, [this] { showShortcuts(*menuBar()); });
  helpMenu->addAction(tr("&About"), this, [this] {
    QMessageBox::about(this, tr("About Cellreel"),
                       tr("Cellreel %1\nA workbench for time-lapse movies of cells.\nFree software under the GNU GPL, "
                          "version 3 or later.")
                           .arg(CELLREEL_VERSION));
  });
  addUndoCommands(*editMenu);
  addZoomCommands(*viewMenu);

  resize(screen()->availableSize().boundedTo({1600, 960}));
  restoreGeometry(QSettings().value("geometry").toByteArray());
  addPanels(*editMenu, *viewMenu);
  routeMessages();
  leaveKeysToTabbedControls(*this);
  for (const auto change : {&Document::movieChanged, &Document::recipeChanged, &Document::statusChanged})
    connect(&document_, change, this, &MainWindow::showTitle);
  showTitle();
}

QDockWidget* MainWindow::addResults() {
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
  QDockWidget* dock = addDock("Results", makeResultsPanel(document_, workspace_.results), Qt::BottomDockWidgetArea);
  dock->hide();
  // The first cell that is clicked shows where its results are.
  connect(&workspace_.results.selection(), &CellSelection::changed, dock, [this, dock] {
    if (workspace_.results.selection().label() != 0 && !workspace_.results.measures()) dock->show();
  });
  return dock;
}

QWidget* MainWindow::makeCentre(QWidget* tools, QWidget* timeline) {
  auto* pages = new QStackedLayout;
  pages->addWidget(makeWelcome(files_.openActions(), files_.demoActions()));
  pages->addWidget(view_);
  connect(&document_, &Document::movieChanged, this, [this, pages] {
    if (pages->currentWidget() == view_) return;
    pages->setCurrentWidget(view_);
    view_->setFocus();
  });
  auto* centre = new QWidget;
  auto* layout = new QVBoxLayout(centre);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(tools);
  layout->addWidget(messages_);
  layout->addLayout(pages, 1);
  layout->addWidget(timeline);
  return centre;
}

QDockWidget* MainWindow::addDock(const QString& name, QWidget* panel, Qt::DockWidgetArea area) {
  auto* dock = new QDockWidget(name, this);
  dock->setObjectName(name);
  dock->setWidget(panel);
  dock->setMinimumWidth(260);
  addDockWidget(area, dock);
  return dock;
}

void MainWindow::addPanels(QMenu& editMenu, QMenu& viewMenu) {
  auto* gallery = new Gallery(document_, preview_, *view_);
  auto* chain = new ChainPanel(document_, preview_);
  auto* display = new DisplayPanel(document_, preview_);
  auto* speed = new SpeedPanel(document_, preview_);
  editMenu.addActions(chain->actions());
  viewMenu.addActions(display->actions());
  viewMenu.addActions(speed->actions());

  setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
  QDockWidget* recipesDock = addDock("Recipes", gallery, Qt::LeftDockWidgetArea);
  QDockWidget* chainDock = addDock("Chain", chain, Qt::LeftDockWidgetArea);
  QDockWidget* displayDock = addDock("Display", scrolling(display), Qt::RightDockWidgetArea);
  QDockWidget* speedDock = addDock("Speed", scrolling(speed), Qt::RightDockWidgetArea);
  QDockWidget* movieDock = addDock("Movie", scrolling(new MoviePanel(document_)), Qt::RightDockWidgetArea);
  tabifyDockWidget(recipesDock, chainDock);
  tabifyDockWidget(displayDock, movieDock);
  displayDock->raise();
  resizeDocks({recipesDock, displayDock}, {306, clamped(width() / 4, 320, 400)}, Qt::Horizontal);
  const int displayHeight = display->sizeHint().height() + 60;
  resizeDocks({displayDock, speedDock}, {displayHeight, height() - 60 - displayHeight}, Qt::Vertical);

  viewMenu.addSeparator();
  for (const QDockWidget* dock : {recipesDock, chainDock, displayDock, movieDock, speedDock})
    viewMenu.addAction(dock->toggleViewAction());
  viewMenu.addAction(tr("Reset the &Layout"), this, [this, usual = saveState()] { restoreState(usual); });
  restoreState(QSettings().value("docks").toByteArray());

  const auto showChain = [chainDock] {
    chainDock->show();
    chainDock->raise();
  };
  connect(gallery, &Gallery::tuneRequested, this, showChain);
  connect(chain->actions().front(), &QAction::triggered, this, showChain);
  // A movie without a chain needs the gallery; one with a chain is ready to be tuned.
  connect(
      &document_, &Document::movieChanged, this,
      [=, this] { (document_.recipe().stages.empty() ? recipesDock : chainDock)->raise(); }, Qt::SingleShotConnection);
  recipesDock->raise();
}

void MainWindow::addFileCommands(QMenu& menu) {
  files_.fill(menu);
  menu.addSeparator();
  export_ = menu.addAction(tr("&Export…"), QKeySequence("Ctrl+E"), this, [this] {
    workspace_.player.setPlaying(false);
    (new ExportDialog(this, document_, preview_, exporter_, workspace_.player.settings().framesPerSecond))->open();
  });
  menu.addAction(tr("&Batch…"), QKeySequence("Ctrl+Shift+E"), this, [this] { showBatch({}); });
  menu.addSeparator();
  menu.addAction(tr("&Quit"), QKeySequence("Ctrl+Q"), this, &QWidget::close);
  QAbstractButton* button = textButton(tr("Export…"), [this] { export_->trigger(); });
  menuBar()->setCornerWidget(button);
  const auto allow = [this, button] {
    export_->setEnabled(document_.hasMovie() && !exporter_.running());
    button->setEnabled(export_->isEnabled());
  };
  connect(&document_, &Document::movieChanged, this, allow);
  connect(&exporter_, &Exporter::runningChanged, this, allow);
  allow();
}

void MainWindow::addUndoCommands(QMenu& menu) {
  QAction* undo = menu.addAction(tr("&Undo"), QKeySequence::Undo, &document_, &Document::undo);
  QAction* redo = menu.addAction(tr("&Redo"), &document_, &Document::redo);
  redo->setShortcuts({QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")});
  menu.addSeparator();
  const auto allow = [=, this] {
    undo->setEnabled(document_.history().canUndo());
    redo->setEnabled(document_.history().canRedo());
  };
  for (const auto change : {&Document::recipeChanged, &Document::statusChanged})
    connect(&document_, change, this, allow);
  allow();
}

void MainWindow::addZoomCommands(QMenu& menu) {
  menu.addAction(tr("Zoom &In"), this, [this] { view_->zoomTo(view_->placement().camera.zoom * 1.5); })
      ->setShortcuts({Qt::Key_Plus, Qt::Key_Equal});
  menu.addAction(tr("Zoom O&ut"), Qt::Key_Minus, this, [this] { view_->zoomTo(view_->placement().camera.zoom / 1.5); });
  menu.addAction(tr("&Fit"), Qt::Key_F, this,
                 [this] { document_.changeView([](ViewSettings& view) { view.camera.reset(); }); });
  menu.addAction(tr("Actual &Pixels"), Qt::Key_1, this, [this] { view_->zoomTo(1); });
  menu.addSeparator();
}

void MainWindow::routeMessages() {
  const auto as = [this](Tone tone) { return [this, tone](const QString& text) { messages_->say(text, tone); }; };
  connect(&document_, &Document::movieChanged, messages_, &MessageBar::clear);
  connect(&document_, &Document::recipeChanged, messages_, &MessageBar::clear);
  connect(&document_, &Document::failed, this, as(Tone::Error));
  connect(&document_, &Document::noticed, this, as(Tone::Warning));
  connect(&preview_, &LivePreview::failed, this, as(Tone::Error));
  connect(&preview_, &LivePreview::noticed, this, as(Tone::Warning));
  connect(&workspace_.results, &Results::noticed, this, as(Tone::Warning));
  connect(&workspace_.inspector, &Inspector::noticed, this, as(Tone::Warning));
  connect(&workspace_.tutor, &Tutor::told, this, as(Tone::Normal));
  connect(&workspace_.tutor, &Tutor::failed, this, as(Tone::Error));
  connect(view_, &MovieView::failed, this, as(Tone::Error));
  connect(&exporter_, &Exporter::failed, this, as(Tone::Error));
  connect(&exporter_, &Exporter::noticed, this, as(Tone::Warning));
  connect(&exporter_, &Exporter::ended, this, as(Tone::Normal));
}

void MainWindow::showBatch(const QStringList& movies) {
  if (batch_ == nullptr) batch_ = new BatchDialog(this, document_, preview_);
  batch_->add(movies);
  batch_->show();
  batch_->activateWindow();
}

void MainWindow::showTitle() {
  const std::string name =
      document_.projectPath().empty() ? document_.movie().location : document_.projectPath().string();
  // Qt reads a doubled marker as plain text.
  setWindowTitle(name.empty() ? "Cellreel[*]"
                              : QFileInfo(qt(name)).fileName().replace("[*]", "[*][*]") + " [*]– Cellreel");
  setWindowModified(document_.modified());
}

void MainWindow::closeEvent(QCloseEvent* event) {
  mayClose_ = mayClose_ || (!document_.modified() && !exporting());
  event->setAccepted(mayClose_);
  if (mayClose_) {
    recovery_.release();
    QSettings().setValue("geometry", saveGeometry());
    QSettings().setValue("docks", saveState());
    return;
  }
  const auto saveAndClose = [this] { files_.afterSaving([this] { closeForGood(); }); };
  if (!exporting()) {
    saveAndClose();
    return;
  }
  auto* question = new QMessageBox(QMessageBox::Question, tr("Export in progress"), tr("Cancel the export and quit?"),
                                   QMessageBox::Yes | QMessageBox::No, this);
  question->setAttribute(Qt::WA_DeleteOnClose);
  connect(question, &QDialog::finished, this, [saveAndClose](int answer) {
    if (answer == QMessageBox::Yes) saveAndClose();
  });
  question->open();
}

void MainWindow::closeForGood() {
  mayClose_ = true;
  post(this, [this] { close(); });
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (std::ranges::any_of(event->mimeData()->urls(), &QUrl::isLocalFile)) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  QStringList movies;
  for (const QUrl& url : event->mimeData()->urls()) {
    if (extensionOf(url.toLocalFile().toStdString()) == ".json")
      files_.useRecipe(url.toLocalFile());
    else if (url.isLocalFile())
      movies << url.toLocalFile();
  }
  if (movies.size() == 1) files_.openDropped(movies.front());
  if (movies.size() > 1)
    messages_->offer(tr("Drop one movie at a time. To open frames as a movie, drop their folder."),
                     {tr("Add them to a batch"), [this, movies] { showBatch(movies); }});
  event->acceptProposedAction();
}

}  // namespace cellreel::ui
