#include "ui/figures/figures_page.hpp"

#include <QProgressDialog>

#include "core/jobs/export/refusals.hpp"
#include "core/jobs/report/make_report.hpp"
#include "core/results/report/finishing.hpp"
#include "ui/common/ask_for_path.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/figures/figure_files.hpp"
#include "ui/figures/report_folder.hpp"
#include "ui/figures/report_pages.hpp"

namespace cellreel::ui {
namespace {

constexpr int figureIndexRole = Qt::UserRole + 1;

ReportOptions whatPicturesDependOn(const ReportOptions& options) {
  return {.control = options.control,
          .conditions = options.conditions,
          .groups = options.groups,
          .pictureFrame = options.pictureFrame};
}

QString entryOf(const Figure& figure, const Report& report) {
  if (!figure.panels.empty()) return QObject::tr("Lettered figure");
  if (figure.title.empty()) return qt(figure.name);
  if (std::ranges::count(report.figures, figure.title, &Figure::title) == 1) return qt(figure.title);
  // The end of the name says what kind of figure it is.
  return QString("%1: %2").arg(qt(figure.name).section('-', -1), qt(figure.title));
}

QString answerOf(const Report& report) {
  QString html = report.question.empty() ? QString() : "<b>" + qt(report.question).toHtmlEscaped() + "</b>";
  for (const std::string& sentence : report.answers) html += "<div>" + qt(sentence).toHtmlEscaped() + "</div>";
  if (!report.warnings.empty())
    html += "<div>" + QObject::tr("There are warnings under Statistics and methods.") + "</div>";
  return html;
}

}  // namespace

FiguresPage::FiguresPage(Document& document, Engines& engines) : document_(document), engines_(engines) {
  named(list_, tr("Figures"))->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  waiting_->setAlignment(Qt::AlignCenter);
  answer_->setTextFormat(Qt::RichText);
  for (QWidget* page : std::initializer_list<QWidget*>{waiting_, named(text_, tr("Statistics and methods")), view_})
    pages_->addWidget(page);
  QWidget* choices = scrolling(widgetWith(column({editor_, choices_, nullptr}, {.margins = {0, 0, 4, 0}})));
  choices->hide();
  edit_->setCheckable(true);
  edit_->setToolTip(tr("Titles, axes, colours, panels and tests."));
  QWidget* answer = scrolling(widgetWith(column({answer_, nullptr})));
  answer->setFixedHeight(9 * fontMetrics().lineSpacing() / 2);
  QLayout* side = column({{list_, 1}, {choices, 3}}, {.spacing = 3});
  QBoxLayout* middle = row({{pages_, 2}, {side, 1}}, {.spacing = 4});
  connect(edit_, &QAbstractButton::toggled, this, [=](bool on) {
    choices->setVisible(on);
    answer->setVisible(!on);
    middle->setStretch(1, on ? 2 : 1);
  });

  buttons_ = row({saveFigure_, saveReport_, edit_}, {.spacing = 3});
  setLayout(column({answer, {middle, 1}, buttons_, state_}, {.margins = {0, 4, 0, 0}, .spacing = 3}));

  connect(&document, &Document::figuresChanged, this, &FiguresPage::outdate);
  connect(editor_, &FigureEditor::panelAdded, this, [this] { chosen_ = letteredName; });
  connect(list_, &QListWidget::currentRowChanged, this, [this] {
    chosen_ = list_->currentItem() != nullptr ? list_->currentItem()->data(Qt::UserRole).toString() : QString();
    showChosen();
  });
  connect(view_, &FigureView::chosen, this, &FiguresPage::open);
  // The choices stay as they are offered, so that the one at fault can be taken back.
  connect(&task_, &Task::failed, this, [this](const QString& message) {
    adopt({}, {});
    waiting_->setText(message);
    say(message, Tone::Error);
  });
  allowSaving(false);
}

void FiguresPage::setResults(Studying studying, const Path& folder) {
  studying_ = std::move(studying);
  folder_ = folder;
  picturesOf_.reset();
  outdate();
}

void FiguresPage::withhold(const QString& reason) {
  markOutdated({});
  pictures_.clear();
  adopt({}, {});
  waiting_->setText(reason);
}

void FiguresPage::markOutdated(const QString& reason) {
  setResults({});
  waiting_->setText(reason);
  say(report_ ? reason : QString(), Tone::Warning);
}

void FiguresPage::allowSaving(bool allowed) {
  saveReport_->setEnabled(allowed);
  saveFigure_->setEnabled(allowed && pages_->currentWidget() == view_);
}

void FiguresPage::outdate() {
  due_ = true;
  task_.cancel();
  allowSaving(false);
  startIfDue();
}

void FiguresPage::startIfDue() {
  if (!studying_ || !isVisible() || !std::exchange(due_, false)) return;
  waiting_->setText(tr("Drawing the figures…"));
  const ReportOptions options = document_.figures();
  task_.restart([this, studying = studying_, options, pictures = pictures_,
                 arePicturesDue = picturesOf_ != whatPicturesDependOn(options)](const Task::Run& run) mutable {
    const auto study = std::make_shared<const Study>(studying(options, run.stop));
    if (arePicturesDue) {
      run.deliver(
          [=, this, first = std::make_shared<const Report>(reportOf(*study, pictures))] { adopt(study, first); });
      pictures = picturesOf(engines_, *study, run.stop);
    }
    run.deliver([=, this, whole = std::make_shared<const Report>(reportOf(*study, pictures))] {
      std::tie(pictures_, picturesOf_) = std::pair(pictures, whatPicturesDependOn(options));
      adopt(study, whole);
      allowSaving(true);
      say(tr("Click a point or a track to see it in the movie."), Tone::Quiet);
    });
  });
}

void FiguresPage::adopt(const std::shared_ptr<const Study>& study, const std::shared_ptr<const Report>& report) {
  const QSignalBlocker blocker(list_);
  study_ = study;
  report_ = report;
  list_->clear();
  text_->setHtml(report ? reportHtml(*report) : "");
  answer_->setText(report ? answerOf(*report) : "");
  if (!report) {
    pages_->setCurrentWidget(waiting_);
    return;
  }
  choices_->offer(*study);
  editor_->offer(*study);
  if (std::exchange(question_, report->question) != report->question) chosen_.clear();
  const auto add = [&](const QString& title, const QString& name, int index) {
    auto* item = new QListWidgetItem(title, list_);
    item->setData(Qt::UserRole, name);
    item->setData(figureIndexRole, index);
    item->setToolTip(plainTip(QString("%1 (%2)").arg(title, name)));
    QFont font = list_->font();
    font.setBold(index >= 0 && index < report->answeringFigures);
    item->setFont(font);
    if (name == chosen_ || list_->count() == 1) list_->setCurrentItem(item);
  };
  for (int index = 0; const Figure& figure : report->figures) add(entryOf(figure, *report), qt(figure.name), index++);
  add(tr("Statistics and methods"), "statistics", -1);
  showChosen();
}

void FiguresPage::showChosen() {
  if (list_->currentItem() == nullptr) return;
  const int index = list_->currentItem()->data(figureIndexRole).toInt();
  pages_->setCurrentWidget(index < 0 ? static_cast<QWidget*>(text_) : view_);
  if (index >= 0) view_->setFigure(report_->figures.at(index));
  editor_->showFigure(index < 0 ? nullptr : &report_->figures.at(index));
  allowSaving(saveReport_->isEnabled());
}

void FiguresPage::open(CellPlace place) {
  std::optional<SiteRecord> record = recordOf(*study_, place.site);
  if (!record) {
    say(tr("The batch's record of this movie is missing, so it cannot be opened from here."), Tone::Error);
    return;
  }
  record->project.view.frame = place.frame;
  emit cellChosen(record->project, place.label);
}

void FiguresPage::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    say(error.what(), Tone::Error);
  }
}

void FiguresPage::askToSaveFigure() {
  askForPath(window(), PathKind::ToSave, tr("Save the figure"), tr("Figures (*.pdf *.svg *.png *.csv)"),
             qt(view_->figure().name) + ".pdf", [this, figure = view_->figure()](const QString& chosen) {
               attempt([&] {
                 const Path path = chosen.toStdString();
                 if (document_.hasMovie()) refuseToReplace(document_.source().info(), path);
                 writeTextFile(path, fileOf(figure, FigureDrawing(figure, figure.widthMm), extensionOf(path)));
                 say(tr("Saved %1.").arg(qt(inQuotes(path))), Tone::Normal);
               });
             });
}

void FiguresPage::askToSaveReport() {
  const auto saveIn = [this](const Path& parent) {
    attempt([&] {
      const Path folder = parent / "report";
      if (report_ && holdsAnotherReport(folder, *report_))
        askToReplace(this, tr("The folder has the report on earlier results. Replace it?"),
                     [=, this] { saveReport(folder); });
      else
        saveReport(folder);
    });
  };
  if (folder_.empty())
    askForPath(window(), PathKind::Folder, tr("Where should the folder 'report' go?"), {}, {},
               [=](const QString& path) { saveIn(path.toStdString()); });
  else
    saveIn(folder_);
}

void FiguresPage::saveReport(const Path& folder) {
  constexpr int steps = 1000;
  const auto [study, report] = std::pair(study_, report_);
  if (!report) return;
  QProgressDialog progress(tr("Writing the figures…"), tr("Stop"), 0, steps, this);
  progress.setWindowModality(Qt::ApplicationModal);
  progress.setMinimumDuration(500);
  attempt([&, written = report, choices = study->choices] {
    writeReport(*written, folder, [&](double share) {
      progress.setValue(qFloor(steps * share));
      if (progress.wasCanceled()) throw Cancelled();
    });
    if (!folder_.empty()) saveFigureChoices(choices, folder_ / figureChoicesName);
    say(tr("The report is in %1.").arg(qt(inQuotes(folder))), Tone::Normal);
  });
}

}  // namespace cellreel::ui
