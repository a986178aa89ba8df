#include "ui/batch/figures_page.hpp"

#include <QProgressDialog>

#include "ui/common/qt_text.hpp"
#include "ui/figures/report_folder.hpp"
#include "ui/figures/report_pages.hpp"

namespace cellreel::ui {

FiguresPage::FiguresPage(Engines& engines) : engines_(engines) {
  named(list_, tr("Figures"))->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  pages_->addWidget(named(text_, tr("Statistics and methods")));
  pages_->addWidget(view_);
  QLayout* middle = row({{column({choices_, {list_, 1}}), 1}, {pages_, 2}});
  setLayout(column({{middle, 1}, row({{state_, 1}, width_, save_})}, {.margins = usualMargins}));

  connect(choices_, &ReportChoices::changed, this, &FiguresPage::outdate);
  connect(list_, &QListWidget::currentRowChanged, this, &FiguresPage::showChosen);
  connect(width_, &QSpinBox::valueChanged, this, &FiguresPage::showChosen);
  connect(view_, &FigureView::chosen, this, &FiguresPage::open);
  connect(&task_, &Task::failed, this, [this](const QString& message) {
    say(message, Tone::Error);
    adopt({}, {});
  });
}

void FiguresPage::setResults(const Path& folder, const Conditions& conditions) {
  folder_ = folder;
  conditions_ = conditions;
  outdate();
}

void FiguresPage::withhold(const QString& reason) {
  setResults({}, {});
  adopt({}, {});
  say(reason, Tone::Quiet);
}

void FiguresPage::outdate() {
  due_ = true;
  task_.cancel();
  save_->setEnabled(false);
  startIfDue();
}

void FiguresPage::startIfDue() {
  if (folder_.empty() || !isVisible() || !std::exchange(due_, false)) return;
  say(tr("Reading the tables…"), Tone::Quiet);
  ReportOptions options = choices_->options();
  options.conditions = conditions_;
  task_.restart([this, folder = folder_, options](const Task::Run& run) {
    const auto study = std::make_shared<const Study>(folder, options, run.stop);
    Report report = reportOf(*study);
    // The outlines need the movies, and so come later.
    run.deliver([=, this, first = std::make_shared<const Report>(report)] { adopt(study, first); });
    std::ranges::move(contactSheetsOf(engines_, *study, run.stop), std::back_inserter(report.figures));
    run.deliver([=, this, whole = std::make_shared<const Report>(std::move(report))] {
      adopt(study, whole);
      save_->setEnabled(true);
      say(tr("Click a well, a point or a track to open its movie there."), Tone::Quiet);
    });
  });
}

void FiguresPage::adopt(const std::shared_ptr<const Study>& study, const std::shared_ptr<const Report>& report) {
  const QSignalBlocker blocker(list_);
  study_ = study;
  report_ = report;
  list_->clear();
  text_->setHtml(report ? reportHtml(*report) : "");
  pages_->setCurrentWidget(text_);
  if (!report) return;
  choices_->offer(*study);
  list_->addItem(tr("Statistics and methods"));
  for (const Figure& figure : report->figures) list_->addItem(qt(figure.name));
  list_->setCurrentItem(
      list_->findItems(chosen_, Qt::MatchExactly).value(0, list_->item(lesser(1, list_->count() - 1))));
  showChosen();
}

void FiguresPage::showChosen() {
  if (list_->currentItem() == nullptr) return;
  chosen_ = list_->currentItem()->text();
  pages_->setCurrentIndex(list_->currentRow() > 0 ? 1 : 0);
  if (list_->currentRow() > 0) view_->setFigure(report_->figures.at(list_->currentRow() - 1), width_->value());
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

void FiguresPage::askToSave() {
  const auto saveIt = [this, folder = folder_ / "report"] {
    if (report_) save(folder);
  };
  try {
    if (holdsAnotherReport(folder_ / "report", *report_))
      askToReplace(this, tr("The folder has the report on earlier results. Replace it?"), saveIt);
    else
      saveIt();
  } catch (const std::exception& error) {
    say(error.what(), Tone::Error);
  }
}

void FiguresPage::save(const Path& folder) {
  constexpr int steps = 1000;
  QProgressDialog progress(tr("Writing the figures…"), tr("Stop"), 0, steps, this);
  progress.setWindowModality(Qt::ApplicationModal);
  progress.setMinimumDuration(500);
  const std::shared_ptr<const Report> report = report_;
  try {
    writeReport(*report, folder, width_->value(), [&](double share) {
      progress.setValue(qFloor(steps * share));
      if (progress.wasCanceled()) throw Cancelled();
    });
    say(tr("The report is in %1.").arg(qt(inQuotes(folder))), Tone::Normal);
  } catch (const std::exception& error) {
    say(error.what(), Tone::Error);
  }
}

}  // namespace cellreel::ui
