#include "ui/view/annotations.hpp"

#include <QPainterPath>
#include <cmath>

#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"

namespace cellreel::ui {
namespace {

constexpr int margin = 10;
constexpr QColor backing(0, 0, 0, 170);

void drawTag(QPainter& painter, const QRect& within, Qt::Alignment corner, const QString& text,
             QColor colour = Qt::white) {
  const QRect box =
      painter.boundingRect(within.adjusted(6, 3, -6, -3), static_cast<int>(corner), text).adjusted(-6, -3, 6, 3);
  painter.fillRect(box, backing);
  painter.setPen(colour);
  painter.drawText(box, Qt::AlignCenter, text);
}

void drawScaleBar(QPainter& painter, const QRect& within, double pointsPerPixel, std::optional<double> pixelSizeUm) {
  const double pointsPerUnit = pointsPerPixel / pixelSizeUm.value_or(1);
  const double length = roundLengthBelow(within.width() / 5.0 / pointsPerUnit);
  const QString text = shortNumber(length) + (pixelSizeUm ? " µm" : " px");
  const double bar = length * pointsPerUnit;
  QRectF box(0, 0, greater<double>(bar, painter.fontMetrics().horizontalAdvance(text)) + 12,
             painter.fontMetrics().height() + 14);
  box.moveBottomRight(within.bottomRight());
  painter.fillRect(box, backing);
  painter.fillRect(QRectF(box.center().x() - bar / 2, box.bottom() - 9, bar, 4), Qt::white);
  painter.setPen(Qt::white);
  painter.drawText(box.adjusted(0, 3, 0, 0), Qt::AlignHCenter | Qt::AlignTop, text);
}

void drawSplit(QPainter& painter, QSize size, double share) {
  const int x = qRound(share * size.width());
  const int middle = size.height() / 2;
  painter.fillRect(x - 1, 0, 2, size.height(), Qt::white);
  painter.fillRect(x - 4, middle - 18, 8, 36, Qt::white);
  drawTag(painter, QRect(x - 208, middle - 20, 200, 40), Qt::AlignRight | Qt::AlignVCenter, QObject::tr("before"));
  drawTag(painter, QRect(x + 8, middle - 20, 200, 40), Qt::AlignLeft | Qt::AlignVCenter, QObject::tr("after"));
}

void drawLeftOut(QPainter& painter, const std::vector<std::vector<Point>>& rings, const Placement& placement) {
  QPainterPath path;
  for (const std::vector<Point>& ring : rings) {
    QPolygonF polygon;
    for (const Point corner : ring) polygon << placement.onScreen(corner);
    path.addPolygon(polygon);
    path.closeSubpath();
  }
  painter.fillPath(path, backing);
  painter.fillPath(path, QBrush(theme::quiet, Qt::BDiagPattern));
  painter.strokePath(path, QPen(theme::quiet));
}

void drawTails(QPainter& painter, const std::vector<Trail>& trails, const Placement& placement) {
  const QRectF view = QRectF({}, placement.viewport / placement.pixelRatio).adjusted(-50, -50, 50, 50);
  for (const Trail& trail : trails) {
    QPolygonF tail;
    for (const Point point : trail.points) tail << placement.onScreen(point);
    if (tail.size() < 2 || !view.contains(tail.front())) continue;
    painter.setPen(QPen(labelColour(trail.label), 1.5));
    painter.drawPolyline(tail);
  }
}

}  // namespace

QColor labelColour(u32 label) {
  return QColor::fromHsvF(static_cast<float>(label * 2654435769U >> 16U) / 65536, 0.7F, 1);
}

double roundLengthBelow(double limit) {
  const double power = std::pow(10, std::floor(std::log10(limit)));
  if (limit >= 5 * power) return 5 * power;
  return limit >= 2 * power ? 2 * power : power;
}

void annotate(QPainter& painter, const Picture& picture, const ViewSettings& settings, const Placement& placement,
              const Annotations& annotations) {
  const double ratio = placement.pixelRatio;
  const QRect whole({}, placement.viewport / ratio);
  const QRect covered = placement.covered(picture.size);
  const QRect frame(covered.topLeft() / ratio, covered.size() / ratio);
  const QRect within =
      (frame.width() > 240 && frame.height() > 100 ? frame : whole).adjusted(margin, margin, -margin, -margin);
  if (picture.leftOut && settings.overlay != OverlayStyle::Hidden) drawLeftOut(painter, *picture.leftOut, placement);
  if (settings.overlay != OverlayStyle::Hidden) drawTails(painter, picture.trails, placement);
  if (picture.bad)
    drawTag(painter, within, Qt::AlignCenter, QObject::tr("Marked as bad: left out of all results"), theme::warning);
  if (settings.scaleBar && within.width() > 0)
    drawScaleBar(painter, within, placement.camera.zoom / ratio, annotations.calibration.pixelSizeUm);
  if (settings.timeStamp && annotations.frameCount > 1) {
    const auto interval = annotations.calibration.frameIntervalS;
    // One unit serves the whole movie, so hours are used only where no frame needs seconds.
    const double longestS =
        interval ? lesser(*interval * annotations.frameCount, std::fmod(*interval, 60) == 0 ? HUGE_VAL : 3600) : 0;
    drawTag(
        painter, within, Qt::AlignLeft | Qt::AlignTop,
        annotations.timeS ? durationText(*annotations.timeS, longestS) : QObject::tr("frame %1").arg(picture.frame));
  }
  if (picture.missing)
    drawTag(painter, within, Qt::AlignCenter, QObject::tr("This frame was not acquired"), theme::warning);
  if (settings.split) drawSplit(painter, whole.size(), *settings.split);
  if (!annotations.badge.isEmpty())
    drawTag(painter, within, Qt::AlignRight | Qt::AlignTop, annotations.badge, theme::warning);
}

}  // namespace cellreel::ui
