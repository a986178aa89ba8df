#pragma once

#include <QWidget>

#include "ui/figures/figure_drawing.hpp"

namespace cellreel::ui {

/// A figure as it will be printed, enlarged to fill the widget.
class FigureView : public QWidget {
  Q_OBJECT

 public:
  FigureView();

  void setFigure(const Figure& figure);
  const Figure& figure() const { return figure_; }
  QPointF pointOf(Point at) const { return transform().map(drawing_->pointOf(at)); }

 signals:
  void chosen(cellreel::CellPlace place);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  QTransform transform() const;
  CellPlace placeAt(QPointF point) const;

  Figure figure_;
  std::optional<FigureDrawing> drawing_;
};

}  // namespace cellreel::ui
