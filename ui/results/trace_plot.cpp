#include "ui/results/trace_plot.hpp"

#include <QApplication>
#include <QMouseEvent>

namespace cellreel::ui {

TracePlot::TracePlot(const QString& name) {
  setAccessibleName(name);
  setMinimumSize(160, 110);
  setCursor(Qt::PointingHandCursor);
}

void TracePlot::setFigure(std::optional<Figure> figure) {
  drawing_.reset();
  figure_ = std::move(figure);
  layOut();
}

void TracePlot::setCursorAt(double x) {
  cursor_ = x;
  update();
}

void TracePlot::setMarked(std::set<u32> labels) {
  marked_ = std::move(labels);
  update();
}

void TracePlot::layOut() {
  update();
  if (!figure_) return;
  drawing_.emplace(*figure_, size() / scale);
  drawn_ = QPixmap(size() * devicePixelRatio());
  drawn_.setDevicePixelRatio(devicePixelRatio());
  drawn_.fill(Qt::white);
  drawing_->paint(drawn_, QTransform::fromScale(scale, scale));
}

void TracePlot::paintEvent(QPaintEvent* /*event*/) {
  if (!drawing_) return;
  QPainter painter(this);
  painter.drawPixmap(0, 0, drawn_);
  const QColor colour(safeColours[1]);
  painter.setPen(colour);
  painter.drawLine(pointOf({cursor_, -HUGE_VAL}), pointOf({cursor_, HUGE_VAL}));
  if (!figure_->map) return;
  for (double row = 0; const CellPlace& cell : figure_->map->cells) {
    if (marked_.contains(cell.label))
      painter.fillRect(QRectF(pointOf({HUGE_VAL, row}) + QPointF(1, 0), pointOf({HUGE_VAL, row + 1}) + QPointF(7, 1)),
                       colour);
    ++row;
  }
}

void TracePlot::mousePressEvent(QMouseEvent* event) {
  pressed_ = event->position();
}

void TracePlot::mouseReleaseEvent(QMouseEvent* event) {
  const CellPlace first = drawing_ ? drawing_->placeAt(pressed_ / scale) : CellPlace();
  if (first.site < 0) return;
  const bool adds = event->modifiers().testFlag(Qt::ShiftModifier);
  const bool drags = std::abs(event->position().y() - pressed_.y()) >= QApplication::startDragDistance();
  if (!figure_->map || (!adds && !drags)) {
    emit chosen(first);
    return;
  }
  const QRectF area = drawing_->plotArea();
  const CellPlace last =
      drawing_->placeAt({area.center().x(), clamped(event->position().y() / scale, area.top(), area.bottom())});
  const std::vector<CellPlace>& cells = figure_->map->cells;
  const auto [top, bottom] = std::minmax({std::ranges::find(cells, first.label, &CellPlace::label),
                                          std::ranges::find(cells, last.label, &CellPlace::label)});
  std::set<u32> labels;
  for (auto cell = top; cell <= bottom && cell != cells.end(); ++cell) labels.insert(cell->label);
  emit swept(labels, adds);
}

}  // namespace cellreel::ui
