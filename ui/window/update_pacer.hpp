#pragma once

#include <QTimer>
#include <QWidget>

#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// Every update composes the whole window. While a picture is about to arrive, this holds updates back, so that a
/// moved slider and its result share one.
class UpdatePacer : public QObject {
 public:
  UpdatePacer(QWidget& window, LivePreview& preview);

  bool eventFilter(QObject* target, QEvent* event) override;

 private:
  void release();

  QWidget& window_;
  LivePreview& preview_;
  QTimer patience_;
};

}  // namespace cellreel::ui
