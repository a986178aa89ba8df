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
#include "ui/recipe/size_question.hpp"
#include "ui/stills/still_dialog.hpp"
#include "ui/timeline/timeline.hpp"
#include "ui/tools/tool_row.hpp"
#include "ui/view/welcome.hpp"
#include "ui/window/keyboard.hpp"
#include "ui/window/manual.hpp"
#include "ui/window/search.hpp"
#include "ui/window/status_bar.hpp"
#include "ui/window/tool_bar.hpp"

namespace cellreel::ui {

MainWindow::MainWindow(Workspace& workspace, FramePresenter* presenter)
    : workspace_(workspace),
      document_(workspace.document),
      preview_(workspace.preview),
      views_(new Views(document_, preview_, presenter)),
      panels_(new Panels(*this, workspace, views_->main())),
      files_(*this, document_, *messages_),
      exporter_(document_, preview_, *views_),
      recovery_(document_, files_, *messages_) {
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
  addToolbar(*tools, *fileMenu, *editMenu, *measureMenu);

  fitToTheScreen();
  panels_->arrange(document_);
  routeMessages();
  askWhatIsMissing();
  leaveKeysToTabbedControls(*this);
  for (const auto change : {&Document::movieChanged, &Document::recipeChanged, &Document::statusChanged})
    connect(&document_, change, this, &MainWindow::showTitle);
  showTitle();
}

QWidget* MainWindow::makeCentre(QWidget* tools, QWidget* timeline) {
  auto* pages = new QStackedLayout;
  pages->addWidget(makeWelcome(files_.openActions(), files_.recentActions(), files_.demoActions()));
  pages->addWidget(views_);
  connect(&document_, &Document::movieChanged, this, [this, pages, timeline] {
    if (pages->currentWidget() == views_) return;
    // It would keep the window from becoming as small as the view allows.
    pages->currentWidget()->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    pages->setCurrentWidget(views_);
    timeline->show();
    views_->main().setFocus();
  });
  timeline->hide();
  return widgetWith(column({tools, messages_, {pages, 1}, timeline}, {.spacing = 0}));
}

void MainWindow::addToolbar(const ToolRow& tools, const QMenu& file, const QMenu& edit, const QMenu& measure) {
  const auto withIcons = [](QList<QAction*> actions, const QList<QAction*>& without = {}) {
    actions.removeIf([&](QAction* action) { return action->icon().isNull() || without.contains(action); });
    return actions;
  };
  QAction* select = tools.measuring().front();
  const QList<QAction*> looking =
      withIcons(panels_->viewActions() + measure.actions(), tools.measuring() + panels_->resultsToggles());
  addToolBar(new ToolBar(withIcons(file.actions() + edit.actions(), {export_}),
                         {{tr("Look"), QList{select} + looking},
                          {tr("Measure by hand"), withIcons(tools.measuring(), {select})},
                          {tr("Correct"), withIcons(tools.correcting(), tools.teaching().sliced(2))},
                          {tr("Teach"), tools.teaching()}},
                         {panels_->showResults(), export_}));
}

void MainWindow::fitToTheScreen() {
  // The system's frame is not known before the window shows.
  const QRect room = screen()->availableGeometry().marginsRemoved({4, 36, 4, 4});
  resize(room.size().boundedTo((room.size() * 0.8).expandedTo({1600, 960})));
  restoreGeometry(QSettings().value("geometry").toByteArray());
  if (!isMaximized()) resize(size().boundedTo(screen()->availableSize() - QSize(8, 40)));
}

void MainWindow::askWhatIsMissing() {
  auto* sizes = new SizeQuestion(*this, document_, preview_, views_->main());
  connect(sizes, &SizeQuestion::doubtChanged, this, [this, sizes](bool isInDoubt) {
    const QString text = tr("The cells could be of two sizes.");
    messages_->withdraw(text);
    if (isInDoubt) messages_->say(text, Tone::Warning, {{tr("Choose the size…"), [sizes] { sizes->show(); }}});
  });
  for (const auto change : {&Document::movieChanged, &Document::recipeChanged})
    connect(&document_, change, this, [this] {
      const QString text = tr("The file does not say how far apart its slices are.");
      messages_->withdraw(text);
      if (document_.hasMovie() && document_.source().isVolume() && !document_.calibration().zStepInPixels())
        messages_->say(text, Tone::Error, {{tr("Enter the z step"), [this] { panels_->askForZStep(); }}});
    });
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
    action->setIconText(plainTitle(action).section(' ', 0, 0).remove("…"));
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
  menu.addAction(tr("&Manual"), QKeySequence("Shift+F1"), this, [this] { showManual(*this, "manual.md"); });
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
  export_->setIconText(tr("Export"));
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
  const auto with = [this](const MessageBar::Choice& remedy) {
    return [this, remedy](const QString& text) { messages_->offer(text, remedy, Tone::Warning); };
  };
  connect(&document_, &Document::noticed, this, [=, this](const QString& text) {
    document_.isAdoptingMovie() ? with({tr("Movie settings"), [this] { panels_->showMovie(); }})(text)
                                : messages_->say(text, Tone::Warning);
  });
  connect(&preview_, &LivePreview::failed, this, as(Tone::Error));
  connect(&preview_, &LivePreview::noticed, this, with({tr("Show the stages"), [this] { panels_->showStages(); }}));
  connect(&workspace_.results, &Results::noticed, this, as(Tone::Warning));
  connect(&workspace_.results, &Results::correctionsMissed, this,
          with({tr("List them"), [this] { panels_->showCorrections(); }}));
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
    Project withTheFigures = project;
    withTheFigures.figures = document_.figures();
    document_.openProject(withTheFigures, {});
    // It would cover the movie.
    batch_->hide();
    activateWindow();
  };
  // The batch's records keep its recipe, and the choices of figures come along.
  if (document_.workOnMoviesUnsaved() || document_.recipe().stages != project.recipe.stages)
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
  if (movies.size() > 1 && document_.hasMovie())
    messages_->offer(tr("These are %1 movies.").arg(movies.size()),
                     {tr("Compare them with the open one"), [this, movies] {
                        addToExperiment(document_, movies);
                        panels_->showMovies();
                      }});
  else if (movies.size() > 1)
    messages_->offer(tr("Drop one movie at a time. To open frames as a movie, drop their folder."),
                     {tr("Add them to a batch"), [this, movies] { showBatch(movies); }});
  event->acceptProposedAction();
}

}  // namespace cellreel::ui
