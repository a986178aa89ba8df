#pragma once

#include <QPainter>
#include <memory>

#include "core/results/report/figure.hpp"
#include "core/results/report/report_options.hpp"

class QCPPainter;
class QCustomPlot;

namespace cellreel::ui {

/// A figure laid out for print. Its text is 7 pt at any width.
class FigureDrawing {
 public:
  static constexpr double unitsPerPoint = 2;
  static constexpr double unitsPerMm = unitsPerPoint * 72 / 25.4;

  /// The figure must outlive it.
  FigureDrawing(const Figure& figure, double widthMm);
  /// Only its axes, in this many units.
  FigureDrawing(const Figure& figure, QSize size);
  FigureDrawing(const FigureDrawing&) = delete;
  FigureDrawing& operator=(const FigureDrawing&) = delete;
  ~FigureDrawing();

  /// In units.
  QSize size() const { return size_; }
  /// From the painter's origin, in units.
  void paint(QPaintDevice& device, const QTransform& transform) const;
  void paint(QCPPainter& painter) const;
  QPointF pointOf(Point at) const;
  /// Within the axes.
  QRectF plotArea() const;
  /// Where the mark at a point leads. Its site is -1 if there is none.
  CellPlace placeAt(QPointF point) const;

 private:
  /// Returns their height.
  int layOutPanels(int top, int width);

  const Figure& figure_;
  std::unique_ptr<QCustomPlot> plot_;
  QRect title_;
  QRect axes_;
  QRect caption_;
  QSize size_;
  /// With their upper left corners.
  std::vector<std::pair<QPoint, std::unique_ptr<FigureDrawing>>> panels_;
};

/// Of so many points, in a drawing's units.
QFont figureFont(double points);
/// With a space for each character that XML cannot hold.
QString printable(const std::string& text);

}  // namespace cellreel::ui
