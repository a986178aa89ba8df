#include "ui/timeline/frame_bar.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "ui/common/theme.hpp"

namespace cellreel::ui {
namespace {

constexpr int inset = 4;

}  // namespace

FrameBar::FrameBar() {
  setOrientation(Qt::Horizontal);
  setAccessibleName(tr("Timeline"));
  setToolTip(tr("Drag to scrub. Green marks the frames that are ready."));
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

void FrameBar::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const auto fill = [&](int first, int last, int top, int rows, QColor colour) {
    painter.fillRect(QRect(QPoint(qRound(xOf(first)), top),
                           QPoint(greater(qRound(xOf(first)), qRound(xOf(last + 1)) - 1), top + rows - 1)),
                     colour);
  };
  fill(0, maximum(), 5, 16, theme::well);
  if (!isEnabled()) return;
  fill(range_.first, range_.last, 5, 16, theme::control);
  for (const int frame : ready_) fill(frame, frame, 18, 3, theme::gpu);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(theme::well);
  painter.setBrush(hasFocus() ? theme::accent.lighter() : theme::text);
  painter.drawRoundedRect(QRectF(xOf(value() + 0.5) - 3.5, 1, 7, height() - 2), 3, 3);
}

void FrameBar::mousePressEvent(QMouseEvent* event) {
  mouseMoveEvent(event);
}

void FrameBar::mouseMoveEvent(QMouseEvent* event) {
  setValue(qFloor((event->position().x() - inset) * (maximum() + 1) / (width() - 2 * inset)));
}

}  // namespace cellreel::ui
