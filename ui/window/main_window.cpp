#include "ui/window/main_window.hpp"

#include <QApplication>
#include <QCloseEvent>
#include <QFileInfo>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedLayout>
#include <QToolBar>
#include <QToolButton>

#include "core/jobs/session/recipe_edits.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/export/export_dialog.hpp"
#include "ui/panels/z_step_question.hpp"
#include "ui/recipe/size_question.hpp"
#include "ui/stills/still_dialog.hpp"
#include "ui/timeline/timeline.hpp"
#include "ui/tools/tool_row.hpp"
#include "ui/view/welcome.hpp"
#include "ui/window/keyboard.hpp"
#include "ui/window/manual.hpp"
#include "ui/window/search.hpp"
#include "ui/window/status_bar.hpp"

namespace cellreel::ui {

MainWindow::MainWindow(Workspace& workspace, FramePresenter* presenter)
    : workspace_(workspace),
      document_(workspace.document),
      preview_(workspace.preview),
      views_(new Views(document_, preview_, presenter)),
      panels_(new Panels(*this, workspace, views_->main())),
      files_(*this, document_, *messages_),
      exporter_(document_, preview_, *views_),
      recovery_(document_, *messages_) {
  setAcceptDrops(true);
  auto* timeline = new Timeline(document_, preview_, workspace.player, workspace.inspector);
  auto* tools = new ToolRow(workspace, *views_, panels_->showResults(), panels_->recipePanel().dragSize());
  setCentralWidget(makeCentre(tools, timeline));
  setStatusBar(makeStatusBar(document_, preview_, *views_, exporter_));
  QMenu* fileMenu = menuBar()->addMenu(tr("&File"));
  addFileCommands(*fileMenu);
  QMenu* editMenu = menuBar()->addMenu(tr("&Edit"));
  addUndoCommands(*editMenu);
  editMenu->addActions(panels_->recipePanel().actions());
  QMenu* viewMenu = menuBar()->addMenu(tr("&View"));
  addZoomCommands(*viewMenu);
  viewMenu->addActions(panels_->viewActions());
  menuBar()->addMenu(tr("&Go"))->addActions(timeline->actions());
  QMenu* measureMenu = menuBar()->addMenu(tr("&Measure"));
  measureMenu->addActions(tools->measuring());
  addMeasuringCommands(*measureMenu);
  QMenu* cellsMenu = menuBar()->addMenu(tr("&Cells"));
  cellsMenu->addActions(tools->correcting());
  addHelpCommands(*menuBar()->addMenu(tr("&Help")));
  addToolbar({fileMenu, editMenu, measureMenu, cellsMenu, viewMenu});

  resize(screen()->availableSize().boundedTo({1600, 960}));
  restoreGeometry(QSettings().value("geometry").toByteArray());
  panels_->arrange();
  routeMessages();
  leaveKeysToTabbedControls(*this);
  for (const auto change : {&Document::movieChanged, &Document::recipeChanged, &Document::statusChanged})
    connect(&document_, change, this, &MainWindow::showTitle);
  showTitle();
}

QWidget* MainWindow::makeCentre(QWidget* tools, QWidget* timeline) {
  auto* pages = new QStackedLayout;
  pages->addWidget(makeWelcome(files_.openActions(), files_.demoActions()));
  pages->addWidget(views_);
  connect(&document_, &Document::movieChanged, this, [this, pages] {
    if (pages->currentWidget() == views_) return;
    // It would keep the window from becoming as small as the view allows.
    pages->currentWidget()->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    pages->setCurrentWidget(views_);
    views_->main().setFocus();
  });
  auto* sizes = new SizeQuestion(document_, preview_, views_->main());
  return widgetWith(
      column({tools, messages_, makeZStepQuestion(document_), sizes, {pages, 1}, timeline}, {.spacing = 0}));
}

/// It has the menus' actions that have an icon, and the export at its end.
void MainWindow::addToolbar(const std::vector<QMenu*>& menus) {
  QToolBar* bar = addToolBar(tr("Tools"));
  bar->setObjectName("Tools");
  bar->setMovable(false);
  bar->setIconSize({18, 18});
  bar->toggleViewAction()->setVisible(false);
  bar->layout()->setSpacing(0);
  const auto add = [&](QAction* action) {
    bar->addAction(action);
    named(bar->widgetForAction(action), action->iconText())->setFocusPolicy(Qt::TabFocus);
  };
  for (const QMenu* menu : menus) {
    for (QAction* action : menu->actions())
      if (!action->icon().isNull() && action != export_) add(action);
    bar->addSeparator();
  }
  add(export_);
  qobject_cast<QToolButton*>(bar->widgetForAction(export_))->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
}

void MainWindow::addMeasuringCommands(QMenu& menu) {
  menu.addSeparator();
  menu.addActions(panels_->resultActions());
  QAction* crop = menu.addAction(tr("Crop to the Selected Region"), this, [this] {
    document_.edit([this](Recipe& recipe) { cropTo(recipe, *workspace_.shapes.shape(), document_.source().size()); });
  });
  connect(&workspace_.shapes, &ShapeSelection::changed, crop, [this, crop] {
    crop->setEnabled(workspace_.shapes.shape() != nullptr && workspace_.shapes.shape()->hasArea());
  });
  crop->setEnabled(false);
  menu.addSeparator();
  const auto addStill = [&](const QString& text, const char* key, auto* showDialog) {
    QAction* action = menu.addAction(text, QKeySequence(key), this, [this, showDialog] {
      workspace_.player.setPlaying(false);
      showDialog(*this, document_, preview_, views_->main());
    });
    action->setEnabled(false);
    connect(&document_, &Document::movieChanged, action, [action] { action->setEnabled(true); });
    return action;
  };
  dressed(addStill(tr("&Montage…"), "Ctrl+M", showMontageDialog), "montage",
          tr("Frames or channels side by side, with a scale bar and time stamps."));
  dressed(addStill(tr("&Projection over Time…"), "Ctrl+P", showProjectionDialog), "projection",
          tr("The maximum, mean, minimum or standard deviation of all frames, or one coloured by time."));
}

void MainWindow::addHelpCommands(QMenu& menu) {
  QWidget* search = makeSearchBox(*menuBar(), document_, panels_->recipePanel());
  menuBar()->setCornerWidget(search);
  menu.addActions(search->actions());
  menu.addAction(tr("&Manual"), QKeySequence("Shift+F1"), this, [this] { showManual(*this, "window.md"); });
  menu.addAction(tr("Short&cuts"), Qt::Key_F1, this, [this] { showShortcuts(*menuBar()); });
  menu.addAction(tr("&About"), this, [this] {
    QMessageBox::about(this, tr("About Cellreel"),
                       tr("Cellreel %1\nA workbench for time-lapse movies of cells.\nFree software under the GNU GPL, "
                          "version 3 or later.")
                           .arg(CELLREEL_VERSION));
  });
}

void MainWindow::addFileCommands(QMenu& menu) {
  files_.fill(menu);
  menu.addSeparator();
  export_ = menu.addAction(tr("&Export…"), QKeySequence("Ctrl+E"), this, [this] {
    workspace_.player.setPlaying(false);
    (new ExportDialog(this, document_, preview_, exporter_, workspace_.player.settings().framesPerSecond))->open();
  });
  menu.addAction(tr("&Batch…"), QKeySequence("Ctrl+Shift+E"), this, [this] { showBatch({}); })
      ->setWhatsThis(tr("Many movies or a plate: conditions, doses, statistics, figures and a report."));
  menu.addSeparator();
  menu.addAction(tr("&Quit"), QKeySequence("Ctrl+Q"), this, &QWidget::close);
  dressed(export_, "export", tr("Frames, masks, tables, tracks, or a picture or video of the view."));
  const auto allow = [this] { export_->setEnabled(document_.hasMovie() && !exporter_.running()); };
  connect(&document_, &Document::movieChanged, this, allow);
  connect(&exporter_, &Exporter::runningChanged, this, allow);
  allow();
}

void MainWindow::addUndoCommands(QMenu& menu) {
  QAction* undo = menu.addAction(tr("&Undo"), QKeySequence::Undo, &document_, &Document::undo);
  QAction* redo = menu.addAction(tr("&Redo"), &document_, &Document::redo);
  redo->setShortcuts({QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")});
  dressed(undo, "undo");
  dressed(redo, "redo");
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
  menu.addAction(tr("Zoom &In"), this, [this] { views_->main().zoomTo(views_->main().placement().camera.zoom * 1.5); })
      ->setShortcuts({Qt::Key_Plus, Qt::Key_Equal});
  menu.addAction(tr("Zoom O&ut"), Qt::Key_Minus, this,
                 [this] { views_->main().zoomTo(views_->main().placement().camera.zoom / 1.5); });
  menu.addAction(tr("&Fit"), Qt::Key_F, this,
                 [this] { document_.changeView([](ViewSettings& view) { view.camera.reset(); }); });
  menu.addAction(tr("Actual &Pixels"), Qt::Key_1, this, [this] { views_->main().zoomTo(1); });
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
  connect(&document_, &Document::followingChanged, messages_, &MessageBar::clear);
  connect(&workspace_.follower, &Follower::warned, this, as(Tone::Warning));
  connect(&workspace_.follower, &Follower::warned, this, [this] { QApplication::alert(this); });
  connect(&workspace_.follower, &Follower::failed, this, as(Tone::Error));
  connect(&workspace_.teaching, &CellTeaching::told, this, as(Tone::Normal));
  connect(&workspace_.teaching, &CellTeaching::failed, this, as(Tone::Error));
  connect(&workspace_.shapes, &ShapeSelection::refused, this, as(Tone::Error));
  for (const PictureView* view : views_->all()) connect(view, &PictureView::failed, this, as(Tone::Error));
  connect(&exporter_, &Exporter::failed, this, as(Tone::Error));
  connect(&exporter_, &Exporter::noticed, this, as(Tone::Warning));
  connect(&exporter_, &Exporter::ended, this, as(Tone::Normal));
}

void MainWindow::showBatch(const QStringList& movies) {
  if (batch_ == nullptr) {
    batch_ = new BatchDialog(this, document_, preview_);
    connect(batch_, &BatchDialog::cellChosen, this, &MainWindow::openAtCell);
  }
  batch_->add(movies);
  batch_->show();
  batch_->activateWindow();
}

void MainWindow::openAtCell(const Project& project, u32 label) {
  const auto open = [=, this] {
    workspace_.results.selection().selectOnceOpen(project.movie, project.view.frame, label);
    document_.openProject(project, {});
    // It would cover the movie.
    batch_->hide();
    activateWindow();
  };
  // The batch's records keep its recipe.
  if (document_.markupUnsaved() || document_.recipe().stages != project.recipe.stages)
    files_.afterSaving(open);
  else
    open();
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
    panels_->storeLayout();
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
