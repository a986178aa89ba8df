#pragma once

#include <QDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QProgressBar>

#include "ui/batch/batch_queue.hpp"
#include "ui/common/widgets.hpp"
#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// Applies the document's chain to many movies. It goes on while it is closed.
class BatchDialog : public QDialog {
  Q_OBJECT
 public:
  BatchDialog(QWidget* parent, Document& document, LivePreview& preview);

  void add(const QStringList& movies);
  bool running() const { return queue_.running(); }

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  QWidget* makeForm();
  Experiment experiment() const;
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
  QWidget* form_;
  QAbstractButton* start_;
  QProgressBar* progress_ = new QProgressBar;
  QLabel* outcome_ = wrappedLabel();
};

}  // namespace cellreel::ui
