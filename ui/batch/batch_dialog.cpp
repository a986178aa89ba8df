#include "ui/batch/batch_dialog.hpp"

#include <QDropEvent>
#include <QMimeData>

#include "ui/batch/batch_results.hpp"
#include "ui/common/ask_for_path.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {

BatchDialog::BatchDialog(QWidget* parent, Document& document, LivePreview& preview)
    : QDialog(parent),
      document_(document),
      preview_(preview),
      form_(makeForm()),
      start_(textButton({}, [this] { startOrStop(); })) {
  setWindowTitle(tr("Batch"));
  setAcceptDrops(true);
  resize(1000, 580);
  auto* left = new QVBoxLayout;
  left->addWidget(form_, 1);
  left->addWidget(named(outcome_, tr("Batch outcome")));
  left->addLayout(row({named(progress_, tr("Batch progress")), named(start_, tr("Start or stop the batch"))}));
  auto* layout = new QHBoxLayout(this);
  layout->setSpacing(12);
  layout->addLayout(left, 2);
  layout->addWidget(makeBatchResults(queue_), 3);
  connect(&queue_, &BatchQueue::progressed, progress_, &QProgressBar::setValue);
  connect(&queue_, &BatchQueue::ended, this, [this](const QString& message, bool whole) {
    say(message, whole ? Tone::Normal : Tone::Error);
    progress_->reset();
    showState();
  });
  connect(&document, &Document::movieChanged, this, &BatchDialog::showState);
  say({}, Tone::Normal);
  showState();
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
  movies_->setSelectionMode(QAbstractItemView::ExtendedSelection);
  movies_->setTextElideMode(Qt::ElideLeft);
  movies_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  freeze_ = checkBox(tr("Freeze automatic values from the open movie"), [](bool /*checked*/) {});
  withFrames_ = checkBox(tr("Write the frames as well as the tables"), [](bool /*checked*/) {});
  withFrames_->setChecked(true);
  auto* form = new QWidget;
  auto* layout = new QVBoxLayout(form);
  layout->setContentsMargins({});
  layout->addWidget(wrappedLabel(
      tr("The chain is applied to every position of these movies. Drop files or folders here."), Tone::Quiet));
  layout->addWidget(named(movies_, tr("Batch movies")), 1);
  layout->addLayout(row({textButton(tr("Add files…"), addFiles), textButton(tr("Add a folder…"), addFolder), nullptr,
                         textButton(tr("Remove"), [this] { qDeleteAll(movies_->selectedItems()); })}));
  layout->addLayout(
      row({plainLabel(tr("Results")), named(folder_, tr("Results folder")), textButton(tr("Choose…"), chooseFolder)}));
  layout->addWidget(freeze_);
  layout->addWidget(withFrames_);
  return form;
}

void BatchDialog::add(const QStringList& movies) {
  for (const QString& movie : movies)
    if (movies_->findItems(movie, Qt::MatchExactly).empty()) movies_->addItem(movie);
}

Experiment BatchDialog::experiment() const {
  Experiment wanted{{},
                    document_.movie().options,
                    document_.recipe(),
                    folder_->text().trimmed().toStdString(),
                    withFrames_->isChecked() ? ".tif" : ""};
  for (int index = 0; index < movies_->count(); ++index)
    wanted.movies.push_back(movies_->item(index)->text().toStdString());
  wanted.options.position.reset();
  wanted.options.sequence = false;
  if (freeze_->isChecked())
    wanted.ruler = document_.movie();
  else
    wanted.recipe.markup = {};
  return wanted;
}

void BatchDialog::startOrStop() {
  const Experiment wanted = experiment();
  if (queue_.running()) {
    queue_.cancel();
  } else if (wanted.movies.empty() || wanted.folder.empty()) {
    say(wanted.movies.empty() ? tr("Add some movies first.") : tr("Choose a folder for the results first."),
        Tone::Error);
  } else {
    say(document_.recipe().markup.empty()
            ? QString()
            : tr("Your corrections and regions apply only to movies that are listed as projects."),
        Tone::Warning);
    queue_.start(wanted, preview_.engines(), preview_.backend());
    showState();
  }
}

void BatchDialog::showState() {
  form_->setEnabled(!queue_.running());
  freeze_->setEnabled(document_.hasMovie());
  start_->setText(queue_.running() ? tr("Stop") : tr("Start"));
}

void BatchDialog::say(const QString& message, Tone tone) {
  setTone(outcome_, tone);
  showText(outcome_, message);
}

void BatchDialog::dragEnterEvent(QDragEnterEvent* event) {
  if (event->mimeData()->hasUrls()) event->acceptProposedAction();
}

void BatchDialog::dropEvent(QDropEvent* event) {
  for (const QUrl& url : event->mimeData()->urls())
    if (url.isLocalFile()) add({url.toLocalFile()});
}

}  // namespace cellreel::ui
