#include "ui/figures/figure_view.hpp"

#include <QMouseEvent>

namespace cellreel::ui {

FigureView::FigureView() {
  setAccessibleName(tr("Figure"));
  setMouseTracking(true);
  setMinimumSize(120, 80);
}

void FigureView::setFigure(const Figure& figure) {
  drawing_.reset();
  figure_ = figure;
  drawing_.emplace(figure_, figure.widthMm);
  setAccessibleDescription(printable(figure.title + ". " + figure.caption));
  update();
}

QTransform FigureView::transform() const {
  const QSizeF shown = QSizeF(drawing_->size()).scaled(size(), Qt::KeepAspectRatio);
  const double scale = shown.width() / drawing_->size().width();
  return QTransform::fromTranslate((width() - shown.width()) / 2, (height() - shown.height()) / 2).scale(scale, scale);
}

CellPlace FigureView::placeAt(QPointF point) const {
  return drawing_ ? drawing_->placeAt(transform().inverted().map(point)) : CellPlace();
}

void FigureView::paintEvent(QPaintEvent* /*event*/) {
  if (drawing_) drawing_->paint(*this, transform());
}

void FigureView::mouseMoveEvent(QMouseEvent* event) {
  setCursor(placeAt(event->position()).site >= 0 ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

void FigureView::mousePressEvent(QMouseEvent* event) {
  if (const CellPlace place = placeAt(event->position()); place.site >= 0) emit chosen(place);
}

}  // namespace cellreel::ui
