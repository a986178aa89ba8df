#pragma once

#include <QLabel>
#include <QListWidget>
#include <QStackedLayout>
#include <QTextBrowser>

#include "ui/common/task.hpp"
#include "ui/figures/figure_editor.hpp"
#include "ui/figures/figure_view.hpp"
#include "ui/figures/report_choices.hpp"

namespace cellreel::ui {

/// A report with its answer first, made with the document's choices of figures when the page is looked at.
class FiguresPage : public QWidget {
  Q_OBJECT

 public:
  /// It is called on another thread.
  using Studying = std::function<Study(const ReportOptions&, const std::stop_token&)>;

  FiguresPage(Document& document, Engines& engines);

  /// With `folder`, the report and its choices are saved there, beside the results.
  void setResults(Studying studying, const Path& folder = {});
  /// There is no report until `setResults`. The reason stands where the figure would.
  void withhold(const QString& reason);
  /// The figures on show stay, but cannot be saved.
  void markOutdated(const QString& reason);
  void showEditor() { edit_->setChecked(true); }
  /// Puts a button among those for saving.
  void offer(QAbstractButton* button) { buttons_->addWidget(button); }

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
  void askToSaveFigure();
  /// Asks first if it would replace the report on other results.
  void askToSaveReport();
  void saveReport(const Path& folder);
  void allowSaving(bool allowed);
  /// Shows any error.
  void attempt(const std::function<void()>& work);
  void say(const QString& message, Tone tone) { setTonedText(state_, message, tone); }

  Document& document_;
  Engines& engines_;
  Studying studying_;
  Path folder_;
  /// What the report should show has changed since it was last begun.
  bool due_ = false;
  std::shared_ptr<const Study> study_;
  std::shared_ptr<const Report> report_;
  /// They need the movies, and so are kept for as long as the choices that they depend on.
  std::vector<Figure> pictures_;
  std::optional<ReportOptions> picturesOf_;

  QListWidget* list_ = new QListWidget;
  /// The name of the figure that the user chose last, and the question that the figures then answered.
  QString chosen_;
  std::string question_;
  QStackedLayout* pages_ = new QStackedLayout;
  QLabel* waiting_ = named(wrappedLabel({}, Tone::Quiet), tr("Why there is no figure"));
  QTextBrowser* text_ = new QTextBrowser;
  FigureView* view_ = new FigureView;
  QLabel* answer_ = named(wrappedLabel(), tr("Answer"));
  FigureEditor* editor_ = new FigureEditor(document_);
  ReportChoices* choices_ = new ReportChoices(document_);
  QBoxLayout* buttons_ = nullptr;
  QAbstractButton* edit_ = textButton(tr("Edit"), [] {});
  QAbstractButton* saveFigure_ = textButton(tr("Save figure…"), [this] { askToSaveFigure(); });
  QAbstractButton* saveReport_ = textButton(tr("Save the report"), [this] { askToSaveReport(); });
  QLabel* state_ = named(wrappedLabel(), tr("State of the report"));
  Task task_;
};

}  // namespace cellreel::ui
