#include "ui/batch/batch_dialog.hpp"

#include <QDropEvent>
#include <QMimeData>

#include "core/base/text.hpp"
#include "core/jobs/batch/batch_folder.hpp"
#include "ui/batch/batch_results.hpp"
#include "ui/common/ask_for_path.hpp"

namespace cellreel::ui {

BatchDialog::BatchDialog(QWidget* parent, Document& document, LivePreview& preview)
    : QDialog(parent), document_(document), preview_(preview) {
  connect(&lister_, &Task::failed, this, [this](const QString& message) { say(message, Tone::Error); });
  conditions_->setParent(this);
  setWindowTitle(tr("Batch"));
  setAcceptDrops(true);
  resize(parent->size().boundedTo({1300, 800}) * 0.92);
  QLayout* left = column({{form_, 1}, outcome_, row({progress_, start_})});
  setLayout(row({{left, 1}, {tabs_, 3}}, {.margins = usualMargins, .spacing = 12}));
  tabs_->addTab(conditionsPage_, tr("Conditions"));
  tabs_->addTab(makeBatchResults(queue_), tr("Progress"));
  tabs_->addTab(figures_, tr("Figures"));
  figures_->showEditor();
  connect(figures_, &FiguresPage::cellChosen, this, &BatchDialog::cellChosen);
  connect(conditions_, &ConditionsModel::modelReset, this, &BatchDialog::renewFigures);
  connect(conditions_, &ConditionsModel::dataChanged, this, &BatchDialog::renewFigures);
  connect(folder_, &QLineEdit::textChanged, this, [this] {
    takeKnownConditions();
    renewFigures();
  });
  connect(&queue_, &BatchQueue::progressed, progress_, &QProgressBar::setValue);
  connect(&queue_, &BatchQueue::ended, this, [this](const QString& message, bool whole) {
    say(message, whole ? Tone::Normal : Tone::Error);
    progress_->reset();
    showState();
    renewFigures();
  });
  connect(&document, &Document::movieChanged, this, &BatchDialog::showState);
  say({}, Tone::Normal);
  showState();
  renewFigures();
}

QWidget* BatchDialog::makeForm() {
  const auto addFiles = [this] {
    QFileDialog* dialog = askForPath(this, PathKind::ToOpen, tr("Add movies"), {}, {}, [](const QString& /*first*/) {});
    dialog->setFileMode(QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, this, &BatchDialog::add);
  };
  const auto addFolder = [this] {
    askForPath(this, PathKind::Folder, tr("Add a folder of frames"), {}, {},
               [this](const QString& path) { add({path}); });
  };
  const auto chooseFolder = [this] {
    askForPath(this, PathKind::Folder, tr("Choose a folder for the results"), {}, {},
               [this](const QString& path) { folder_->setText(path); });
  };
  const auto removeSelected = [this] {
    qDeleteAll(movies_->selectedItems());
    listSites();
  };
  movies_->setSelectionMode(QAbstractItemView::ExtendedSelection);
  movies_->setTextElideMode(Qt::ElideLeft);
  movies_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  withFrames_->setChecked(true);
  listNotices_->hide();
  const QString help = tr("The recipe is applied to every position of these movies. Drop files or folders here.");
  return widgetWith(column({wrappedLabel(help, Tone::Quiet),
                            {movies_, 1},
                            listNotices_,
                            row({textButton(tr("Add files…"), addFiles), textButton(tr("Add a folder…"), addFolder)}),
                            row({addOpen_, textButton(tr("Remove"), removeSelected)}),
                            row({plainLabel(tr("Results")), folder_, textButton(tr("Choose…"), chooseFolder)}),
                            freeze_,
                            withFrames_,
                            sharesCalibration_}));
}

void BatchDialog::add(const QStringList& movies) {
  for (const QString& movie : movies)
    if (movies_->findItems(movie, Qt::MatchExactly).empty()) movies_->addItem(movie);
  if (!movies.empty()) listSites();
}

void BatchDialog::listSites() {
  lister_.restart([this, wanted = experiment()](const Task::Run& run) {
    const PositionList list = positionsToRun(wanted, run.stop);
    run.deliver([this, sites = sitesOf(list.positions), notices = qt(joined(list.notices, " "))] {
      showText(listNotices_, notices);
      conditionsPage_->attempt([&] { conditions_->setSites(sites); });
      takeKnownConditions();
    });
  });
}

void BatchDialog::takeKnownConditions() {
  conditionsPage_->attempt([this] {
    if (!conditions_->conditions().empty()) return;
    if (const Conditions known = knownConditions(experiment()); !known.empty()) conditions_->setConditions(known);
  });
}

void BatchDialog::renewFigures() {
  try {
    const Path folder = experiment().folder;
    if (queue_.running())
      figures_->withhold(tr("The figures come when the batch is done."));
    else if (folder.empty() || !std::filesystem::exists(folder / summaryName))
      figures_->withhold(tr("Start a batch, or choose the folder of an earlier one."));
    else
      figures_->setResults(
          [folder, conditions = conditions_->conditions()](ReportOptions options, const std::stop_token& stop) {
            options.conditions = conditions;
            return Study(StoredResults(folder), options, stop);
          },
          folder);
  } catch (const std::exception& error) {
    figures_->withhold(error.what());
  }
}

Experiment BatchDialog::experiment() const {
  Experiment wanted{.movies = {},
                    .options = document_.movie().options,
                    .recipe = document_.recipe(),
                    .folder = folder_->text().trimmed().toStdString(),
                    .ending = withFrames_->isChecked() ? ".tif" : ""};
  for (int index = 0; index < movies_->count(); ++index)
    wanted.movies.push_back(movies_->item(index)->text().toStdString());
  wanted.options.position.reset();
  wanted.options.sequence = false;
  wanted.options.channelOrder.clear();
  if (!sharesCalibration_->isChecked()) wanted.options.calibration = {};
  if (document_.hasMovie()) wanted.projects = {document_.project()};
  if (freeze_->isChecked())
    wanted.ruler = document_.movie();
  else
    wanted.recipe.markup = {};
  return wanted;
}

void BatchDialog::askToStart() {
  Experiment wanted = experiment();
  if (wanted.movies.empty()) throw InputError("Add some movies first.");
  if (wanted.folder.empty()) throw InputError("Choose a folder for the results first.");
  wanted.conditions = conditions_->conditions();
  const std::string lost = whatTheBatchReplaces(wanted);
  if (lost.empty())
    start(wanted);
  else
    askToReplace(this, qt(lost) + tr(" Replace them?"), [this, wanted] { start(wanted); });
}

void BatchDialog::start(const Experiment& wanted) {
  say({}, Tone::Normal);
  queue_.start(wanted, preview_.engines(), preview_.backend());
  tabs_->setCurrentIndex(1);
  showState();
  renewFigures();
}

void BatchDialog::startOrStop() {
  try {
    if (queue_.running())
      queue_.cancel();
    else
      askToStart();
  } catch (const std::exception& error) {
    say(error.what(), Tone::Error);
  }
}

void BatchDialog::showState() {
  form_->setEnabled(!queue_.running());
  freeze_->setEnabled(document_.hasMovie());
  const bool typed = document_.hasMovie() && document_.movie().options.calibration != Calibration();
  sharesCalibration_->setVisible(typed);
  if (!typed) sharesCalibration_->setChecked(false);
  addOpen_->setEnabled(document_.hasMovie());
  start_->setText(queue_.running() ? tr("Stop") : tr("Start"));
}

void BatchDialog::say(const QString& message, Tone tone) {
  setTonedText(outcome_, message, tone);
  outcome_->setHidden(message.isEmpty());
}

void BatchDialog::dragEnterEvent(QDragEnterEvent* event) {
  if (event->mimeData()->hasUrls()) event->acceptProposedAction();
}

void BatchDialog::dropEvent(QDropEvent* event) {
  for (const QUrl& url : event->mimeData()->urls())
    if (url.isLocalFile()) add({url.toLocalFile()});
}

}  // namespace cellreel::ui
