#include <QFileDialog>
#include <QListWidget>

#include "core/jobs/session/project_experiment.hpp"
#include "ui/batch/conditions_page.hpp"
#include "ui/common/ask_for_path.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/results/results_panel.hpp"

namespace cellreel::ui {
namespace {

Words locationsIn(const Document& document) {
  Words locations;
  for (const ExperimentMovie& member : document.experiment()) locations.push_back(member.movie.location);
  return locations;
}

class MoviesPage : public QWidget {
 public:
  explicit MoviesPage(Document& document) : document_(document) {
    conditions_->setParent(this);
    list_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    list_->setMinimumHeight(30);
    list_->setToolTip(tr("Double-click a movie to open it. Each keeps its own corrections."));
    const auto addFolder = [this] {
      askForPath(window(), PathKind::Folder, tr("Add a folder of frames"), {}, {},
                 [this](const QString& path) { addToExperiment(document_, {path}); });
    };
    QLayout* buttons =
        row({textButton(tr("Add movies…"), [this] { askToAddMovies(*window(), document_); }),
             named(textButton(tr("Add a folder…"), addFolder), tr("Add a folder to the experiment")), allWells_,
             named(textButton(tr("Remove"), [this] { removeSelected(); }), tr("Remove from the experiment"))},
            {.spacing = 3});
    list_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    setLayout(column({buttons, {list_, 1}, {scrolling(page_), 4}}, {.margins = pageMargins, .spacing = 3}));

    connect(list_, &QListWidget::itemActivated, this, [this](QListWidgetItem* item) {
      document_.openInExperiment(document_.experiment().at(list_->row(item)).movie, 0);
    });
    const auto takeConditions = [this] {
      if (!showing_)
        page_->attempt([this] {
          document_.changeFigures([this](ReportOptions& options) { options.conditions = conditions_->conditions(); });
        });
    };
    connect(conditions_, &ConditionsModel::modelReset, this, takeConditions);
    connect(conditions_, &ConditionsModel::dataChanged, this, takeConditions);
    for (const auto change : {&Document::movieChanged, &Document::figuresChanged})
      connect(&document, change, this, &MoviesPage::refresh, Qt::QueuedConnection);
    connect(&lister_, &Task::failed, this,
            [this](const QString& message) { page_->attempt([&] { throw InputError(message.toStdString()); }); });
  }

 private:
  void removeSelected() {
    Words kept = locationsIn(document_);
    for (int index = list_->count() - 1; index >= 0; --index)
      if (list_->item(index)->isSelected()) kept.erase(kept.begin() + index);
    document_.setExperiment(kept == Words{document_.movie().location} ? Words() : kept);
  }

  void refresh() {
    allWells_->setEnabled(document_.hasMovie() && document_.source().info().positions > 1 &&
                          document_.experiment().empty());
    page_->attempt([this] {
      const QScopedValueRollback showing(showing_, true);
      if (document_.figures().conditions != conditions_->conditions())
        conditions_->setConditions(document_.figures().conditions);
    });
    if (std::exchange(listed_, locationsIn(document_)) == locationsIn(document_)) return;
    list_->clear();
    for (const std::string& location : listed_)
      (new QListWidgetItem(QFileInfo(qt(location)).fileName(), list_))->setToolTip(plainTip(qt(location)));
    lister_.restart([this, project = document_.project()](const Task::Run& run) {
      const Experiment experiment = project.isAnExperiment() ? experimentOf(project) : Experiment();
      run.deliver([this, sites = sitesOf(positionsToRun(experiment, run.stop).positions),
                   known = project.isAnExperiment() ? knownConditions(experiment) : Conditions()] {
        page_->attempt([&] {
          conditions_->setSites(sites);
          if (!known.empty() && conditions_->conditions().empty()) conditions_->setConditions(known);
        });
      });
    });
  }

  Document& document_;
  Words listed_;
  /// The model's change comes from the document.
  bool showing_ = false;
  QListWidget* list_ = named(new QListWidget, tr("Movies of the experiment"));
  QAbstractButton* allWells_ =
      textButton(tr("All positions"), [this] { addToExperiment(document_, {qt(document_.movie().location)}); });
  ConditionsModel* conditions_ = new ConditionsModel;
  ConditionsPage* page_ = new ConditionsPage(*conditions_);
  /// Opens the movies to find their wells.
  Task lister_;
};

}  // namespace

void addToExperiment(Document& document, const QStringList& movies) {
  Words locations = locationsIn(document);
  for (const QString& movie : movies) locations.push_back(movie.toStdString());
  document.setExperiment(locations);
}

void askToAddMovies(QWidget& window, Document& document) {
  QFileDialog* dialog = askForPath(&window, PathKind::ToOpen, QObject::tr("Add movies to compare"), {}, {},
                                   [](const QString& /*first*/) {});
  dialog->setFileMode(QFileDialog::ExistingFiles);
  QObject::connect(dialog, &QFileDialog::filesSelected, &document,
                   [&document](const QStringList& movies) { addToExperiment(document, movies); });
}

QWidget* makeMoviesPage(Document& document) {
  return new MoviesPage(document);
}

}  // namespace cellreel::ui
