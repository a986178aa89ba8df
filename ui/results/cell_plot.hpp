#pragma once

#include <QWidget>

#include "core/methods/measuring/gate.hpp"
#include "ui/results/plotted_column.hpp"

class QCustomPlot;

namespace cellreel::ui {

/// A histogram of one column, or a scatter plot of two. It draws densities, so a million rows take milliseconds.
class CellPlot : public QWidget {
  Q_OBJECT

 public:
  explicit CellPlot(const QString& name);

  /// Without `y`, a histogram.
  void setColumns(PlottedColumn x, std::optional<PlottedColumn> y);
  /// By row; null for none.
  void setMarked(std::shared_ptr<const std::vector<bool>> marked);
  void setSelected(std::optional<std::size_t> row);
  void forgetStroke();
  std::vector<bool> rowsIn(const Gate& gate) const;
  /// Where these values lie in this widget. A histogram ignores the second.
  QPoint pointOf(double x, double y) const;

 signals:
  /// A straight drag spans a range or a rectangle, and a loop is a polygon.
  void gateDrawn(const Gate& gate);
  /// Nothing if no point is near.
  void clicked(std::optional<std::size_t> row);

 private:
  class Drawing;

  QRect area() const;
  Point sharesAt(QPointF point) const;
  QPointF pointAt(Point shares) const;
  void finishStroke();
  Gate gateOf(const std::vector<Point>& ring) const;
  std::optional<std::size_t> rowNear(Point shares) const;
  void countBins();
  void drawBars(QPainter& painter) const;
  QImage densities(QSize size) const;
  void draw(QPainter& painter);

  QCustomPlot* plot_;
  PlottedColumn x_;
  std::optional<PlottedColumn> y_;
  std::shared_ptr<const std::vector<bool>> marked_;
  std::optional<std::size_t> selected_;
  /// For each bin, all rows and the marked ones.
  std::vector<std::array<double, 2>> counts_;
  /// Null when it must be made again.
  QImage densities_;
  /// In shares of the axes.
  std::vector<Point> stroke_;
  bool dragging_ = false;
};

}  // namespace cellreel::ui
