#pragma once

#include <QDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QProgressBar>
#include <QTabWidget>

#include "ui/batch/batch_queue.hpp"
#include "ui/batch/conditions_page.hpp"
#include "ui/batch/figures_page.hpp"
#include "ui/common/widgets.hpp"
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
  QListWidget* movies_ = new QListWidget;
  QLineEdit* folder_ = new QLineEdit;
  QAbstractButton* freeze_ = nullptr;
  QAbstractButton* withFrames_ = nullptr;
  QAbstractButton* sharesCalibration_ = nullptr;
  QAbstractButton* addOpen_ = nullptr;
  QLabel* listNotices_ = wrappedLabel({}, Tone::Warning);
  QWidget* form_;
  QAbstractButton* start_;
  QProgressBar* progress_ = new QProgressBar;
  QLabel* outcome_ = wrappedLabel();
  QTabWidget* tabs_ = new QTabWidget;
  ConditionsModel* conditions_ = new ConditionsModel;
  ConditionsPage* conditionsPage_ = new ConditionsPage(*conditions_);
  FiguresPage* figures_ = new FiguresPage(preview_.engines());
  /// Opens the movies to find their wells.
  Task lister_;
};

}  // namespace cellreel::ui
