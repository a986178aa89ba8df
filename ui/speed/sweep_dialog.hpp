#pragma once

#include <QDialog>

#include "core/jobs/bench/sweep.hpp"
#include "ui/common/widgets.hpp"
#include "ui/state/live_preview.hpp"

class QCustomPlot;

namespace cellreel::ui {

/// Times the recipe against frame size and movie length, and plots the points as they come.
class SweepDialog : public QDialog {
 public:
  SweepDialog(QWidget* parent, LivePreview& preview);

 private:
  void showSweep(const Sweep& sweep);
  void save(const QString& title, const QString& extension, const std::function<void(const Path&)>& write);

  Sweep sweep_;
  QWidget* charts_ = new QWidget;
  QCustomPlot* bySide_;
  QCustomPlot* byLength_;
  QLabel* status_ =
      named(wrappedLabel(tr("Measuring on your frames, transfers included…"), Tone::Quiet), tr("Sweep status"));
  Task task_;
};

}  // namespace cellreel::ui
