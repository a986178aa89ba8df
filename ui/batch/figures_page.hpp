#pragma once

#include <QListWidget>
#include <QStackedLayout>
#include <QTextBrowser>

#include "core/jobs/report/make_report.hpp"
#include "ui/batch/report_choices.hpp"
#include "ui/common/task.hpp"
#include "ui/figures/figure_view.hpp"

namespace cellreel::ui {

/// The report on a batch's folder. It is made when the page is looked at.
class FiguresPage : public QWidget {
  Q_OBJECT

 public:
  explicit FiguresPage(Engines& engines);

  /// The conditions go before those in the folder's tables.
  void setResults(const Path& folder, const Conditions& conditions);
  /// There is no report until `setResults`, for this reason.
  void withhold(const QString& reason);

 signals:
  /// Its view is at the cell's frame. The label is 0 for a whole well.
  void cellChosen(const cellreel::Project& project, cellreel::u32 label);

 protected:
  void showEvent(QShowEvent* /*event*/) override { startIfDue(); }

 private:
  void outdate();
  void startIfDue();
  void adopt(const std::shared_ptr<const Study>& study, const std::shared_ptr<const Report>& report);
  void showChosen();
  void open(CellPlace place);
  /// Asks first if it would replace the report on other results.
  void askToSave();
  void save(const Path& folder);
  void say(const QString& message, Tone tone) { setTonedText(state_, message, tone); }

  Engines& engines_;
  Path folder_;
  Conditions conditions_;
  /// What the report should show has changed since it was last begun.
  bool due_ = false;
  std::shared_ptr<const Study> study_;
  std::shared_ptr<const Report> report_;
  ReportChoices* choices_ = new ReportChoices;
  QListWidget* list_ = new QListWidget;
  /// The name of the figure that was chosen last.
  QString chosen_;
  QStackedLayout* pages_ = new QStackedLayout;
  QTextBrowser* text_ = new QTextBrowser;
  FigureView* view_ = new FigureView;
  QSpinBox* width_ =
      numberBox(tr("Figure width"), qRound(usualFigureWidthMm), narrowestFigureMm, widestFigureMm, tr(" mm wide"));
  QAbstractButton* save_ = textButton(tr("Save the report"), [this] { askToSave(); });
  QLabel* state_ = named(wrappedLabel(), tr("State of the report"));
  Task task_;
};

}  // namespace cellreel::ui
