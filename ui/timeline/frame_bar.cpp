#include "ui/timeline/frame_bar.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"

namespace cellreel::ui {
namespace {

constexpr int inset = 4;

}  // namespace

FrameBar::FrameBar() {
  setOrientation(Qt::Horizontal);
  setAccessibleName(tr("Timeline"));
  setToolTip(
      tr("Drag to scrub. Green marks the frames that are ready, amber those with a warning, and blue the stimuli."));
  setFocusPolicy(Qt::TabFocus);
  setMinimumSize(100, 26);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

void FrameBar::setMarks(FrameRange range, std::vector<int> ready) {
  if (range == range_ && ready == ready_) return;
  range_ = range;
  ready_ = std::move(ready);
  update();
}

double FrameBar::xOf(double frame) const {
  return inset + frame * (width() - 2 * inset) / (maximum() + 1);
}

int FrameBar::frameAt(double x) const {
  return qFloor((x - inset) * (maximum() + 1) / (width() - 2 * inset));
}

void FrameBar::setCheck(MovieCheck check) {
  check_ = std::move(check);
  update();
}

void FrameBar::setStimuli(std::vector<int> frames) {
  if (std::exchange(stimuli_, std::move(frames)) != stimuli_) update();
}

bool FrameBar::event(QEvent* event) {
  const auto* help = event->type() == QEvent::ToolTip ? static_cast<QHelpEvent*>(event) : nullptr;
  const auto near = help != nullptr ? check_.faults.lower_bound(frameAt(help->x() - 2)) : check_.faults.end();
  if (near == check_.faults.end() || near->first > frameAt(help->x() + 2)) return QAbstractSlider::event(event);
  QToolTip::showText(help->globalPos(), tr("Frame %1: %2").arg(near->first).arg(qt(check_.textAt(near->first))), this);
  return true;
}

void FrameBar::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const auto fill = [&](int first, int last, int top, int rows, QColor colour) {
    painter.fillRect(QRect(QPoint(qRound(xOf(first)), top),
                           QPoint(greater(qRound(xOf(first)), qRound(xOf(last + 1)) - 1), top + rows - 1)),
                     colour);
  };
  fill(0, maximum(), 5, 16, theme::now().well);
  if (!isEnabled()) return;
  fill(range_.first, range_.last, 5, 16, theme::now().control);
  for (const int frame : ready_) fill(frame, frame, 18, 3, theme::now().gpu);
  for (const auto& [frame, faults] : check_.faults)
    painter.fillRect(
        QRectF(xOf(frame), 5, greater(2.0, xOf(frame + 1) - xOf(frame)), check_.unfit.contains(frame) ? 10 : 3),
        theme::now().warning);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(theme::now().accent);
  for (const int frame : stimuli_)
    painter.drawPolygon(QPolygonF{{{-5, 2}, {5, 2}, {0, 16}}}.translated(xOf(frame + 0.5), 0));
  painter.setPen(theme::now().well);
  painter.setBrush(hasFocus() ? theme::now().accent : theme::now().text);
  painter.drawRoundedRect(QRectF(xOf(value() + 0.5) - 3.5, 1, 7, height() - 2), 3, 3);
}

void FrameBar::mousePressEvent(QMouseEvent* event) {
  mouseMoveEvent(event);
}

void FrameBar::mouseMoveEvent(QMouseEvent* event) {
  setValue(frameAt(event->position().x()));
}

}  // namespace cellreel::ui
