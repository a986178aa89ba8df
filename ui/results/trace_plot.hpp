#pragma once

#include <QWidget>
#include <set>

#include "ui/figures/figure_drawing.hpp"

namespace cellreel::ui {

/// A figure of traces that fills the widget, with the frame on view and the marked cells.
class TracePlot : public QWidget {
  Q_OBJECT

 public:
  explicit TracePlot(const QString& name);

  void setFigure(std::optional<Figure> figure);
  const std::optional<Figure>& figure() const { return figure_; }
  /// `x` is on the figure's axis.
  void setCursorAt(double x);
  void setMarked(std::set<u32> labels);
  QPointF pointOf(Point at) const { return scale * drawing_->pointOf(at); }

 signals:
  void chosen(cellreel::CellPlace place);
  /// The rows of a heat map that a drag has crossed, or the one that was clicked with Shift.
  void swept(const std::set<u32>& labels, bool adds);

 protected:
  void resizeEvent(QResizeEvent* /*event*/) override { layOut(); }
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  /// Pixels for each of a drawing's units.
  static constexpr double scale = 0.85;

  void layOut();

  std::optional<Figure> figure_;
  std::optional<FigureDrawing> drawing_;
  /// Playing moves only the cursor.
  QPixmap drawn_;
  double cursor_ = 0;
  std::set<u32> marked_;
  QPointF pressed_;
};

}  // namespace cellreel::ui
