#include "ui/window/update_pacer.hpp"

#include <QCoreApplication>

namespace cellreel::ui {

UpdatePacer::UpdatePacer(QWidget& window, LivePreview& preview) : QObject(&window), window_(window), preview_(preview) {
  window.installEventFilter(this);
  patience_.setTimerType(Qt::PreciseTimer);
  connect(&patience_, &QTimer::timeout, this, &UpdatePacer::release);
  connect(&preview, &LivePreview::pictureChanged, this, [this] {
    if (patience_.isActive()) release();
  });
}

bool UpdatePacer::eventFilter(QObject* /*target*/, QEvent* event) {
  if (event->type() != QEvent::UpdateRequest || !preview_.pictureIsNear()) return false;
  if (!patience_.isActive()) patience_.start(LivePreview::nearMs);
  return true;
}

void UpdatePacer::release() {
  patience_.stop();
  QCoreApplication::postEvent(&window_, new QEvent(QEvent::UpdateRequest), Qt::LowEventPriority);
}

}  // namespace cellreel::ui
