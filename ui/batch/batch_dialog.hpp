#pragma once

#include <QDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QProgressBar>
#include <QTabWidget>

#include "ui/batch/batch_queue.hpp"
#include "ui/batch/conditions_page.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/figures/figures_page.hpp"
#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// Applies the document's recipe to many movies, and compares their conditions. It goes on while it is closed.
class BatchDialog : public QDialog {
  Q_OBJECT
 public:
  BatchDialog(QWidget* parent, Document& document, LivePreview& preview);

  void add(const QStringList& movies);
  bool running() const { return queue_.running(); }

 signals:
  void cellChosen(const cellreel::Project& project, cellreel::u32 label);

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  QWidget* makeForm();
  Experiment experiment() const;
  void listSites();
  void takeKnownConditions();
  void renewFigures();
  /// Asks first if it would replace another experiment.
  void askToStart();
  void start(const Experiment& wanted);
  void startOrStop();
  void showState();
  void say(const QString& message, Tone tone);

  Document& document_;
  LivePreview& preview_;
  BatchQueue queue_;
  QListWidget* movies_ = named(new QListWidget, tr("Batch movies"));
  QLineEdit* folder_ = named(new QLineEdit, tr("Results folder"));
  QAbstractButton* freeze_ = checkBox(tr("Freeze automatic values from the open movie"));
  QAbstractButton* withFrames_ = checkBox(tr("Write the frames as well as the tables"));
  QAbstractButton* sharesCalibration_ = checkBox(tr("Give all movies the calibration that I typed"));
  QAbstractButton* addOpen_ = textButton(tr("Add the open movie"), [this] { add({qt(document_.movie().location)}); });
  QLabel* listNotices_ = named(wrappedLabel({}, Tone::Warning), tr("Notices on the list"));
  QWidget* form_ = makeForm();
  QAbstractButton* start_ = named(textButton({}, [this] { startOrStop(); }), tr("Start or stop the batch"));
  QProgressBar* progress_ = named(new QProgressBar, tr("Batch progress"));
  QLabel* outcome_ = named(wrappedLabel(), tr("Batch outcome"));
  QTabWidget* tabs_ = named(new QTabWidget, tr("Batch pages"));
  ConditionsModel* conditions_ = new ConditionsModel;
  ConditionsPage* conditionsPage_ = new ConditionsPage(*conditions_);
  FiguresPage* figures_ = new FiguresPage(document_, preview_.engines());
  /// Opens the movies to find their wells.
  Task lister_;
};

}  // namespace cellreel::ui
