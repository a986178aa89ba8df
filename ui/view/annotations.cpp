#include "ui/view/annotations.hpp"

#include <QPainterPath>
#include <cmath>
#include <numbers>

#include "core/base/statistics.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"

namespace cellreel::ui {
namespace {

constexpr int margin = 10;
constexpr QColor backing(0, 0, 0, 170);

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

void drawLeftOut(QPainter& painter, const std::vector<std::vector<Point>>& rings, const Sight& sight) {
  QPainterPath path;
  for (const std::vector<Point>& ring : rings) {
    path.addPolygon(sight.onScreen(ring));
    path.closeSubpath();
  }
  painter.fillPath(path, backing);
  painter.fillPath(path, QBrush(theme::dark.quiet, Qt::BDiagPattern));
  painter.strokePath(path, QPen(theme::dark.quiet));
}

/// Upward from the lower left corner of `within`, which loses the room that they take.
void drawClassCounts(QPainter& painter, const Layer& layer, QRect& within) {
  for (auto index = static_cast<int>(layer.classNames.size()) - 1; index >= 0; --index) {
    const auto count = std::ranges::count(*layer.cells, index, &CellMark::ofClass);
    drawTag(painter, within, Qt::AlignLeft | Qt::AlignBottom,
            qt(layer.classNames[index]) + ": " + QString::number(count), classColour(index));
    within.setBottom(within.bottom() - painter.fontMetrics().height() - 6);
  }
}

void addArrow(QList<QLineF>& lines, QPointF from, QPointF way) {
  const QPointF tip = from + way / 2;
  const QPointF aside(-0.2 * way.y(), 0.2 * way.x());
  lines << QLineF(from - way / 2, tip) << QLineF(tip, tip - 0.35 * way + aside)
        << QLineF(tip, tip - 0.35 * way - aside);
}

/// Their colours tell their directions. A key in the lower left corner gives their scale.
void drawArrows(QPainter& painter, const std::vector<Arrow>& arrows, const Sight& sight, const QRect& within,
                const Calibration& calibration) {
  constexpr int hues = 24;
  const double unitsPerPixel = calibration.pixelSizeUm.value_or(1);
  std::vector<double> speeds(arrows.size());
  std::ranges::transform(arrows, speeds.begin(),
                         [&](const Arrow& arrow) { return unitsPerPixel * arrow.way.length(); });
  // Round, so that the scale holds from frame to frame. Noise is not blown up.
  const double usual = roundLengthBelow(greater(1.5 * quantile(speeds, 0.9), 0.2 * unitsPerPixel));
  const double room =
      arrows.size() < 2 ? 30 : QLineF(sight.onScreen(arrows[0].from), sight.onScreen(arrows[1].from)).length();
  std::array<QList<QLineF>, hues> byHue;
  for (const auto& [from, way] : arrows)
    addArrow(byHue.at(static_cast<int>(hues * (std::atan2(way.y, way.x) / (2 * std::numbers::pi) + 1)) % hues),
             sight.onScreen(from), QPointF(way.x, way.y) * (room * unitsPerPixel / usual));
  for (int hue = 0; hue < hues; ++hue) {
    painter.setPen(QPen(QColor::fromHsv(360 * hue / hues, 170, 255), 1.5));
    painter.drawLines(byHue.at(hue));
  }
  const QRect key(within.left(), within.bottom() - painter.fontMetrics().height() - 5, qRound(room) + 10,
                  painter.fontMetrics().height() + 6);
  painter.fillRect(key, backing);
  drawTag(painter, within.adjusted(key.width(), 0, 0, 0), Qt::AlignLeft | Qt::AlignBottom,
          QObject::tr("%1 %2/frame").arg(shortNumber(usual), calibration.pixelSizeUm ? "µm" : "px"));
  QList<QLineF> sample;
  addArrow(sample, QRectF(key).center(), {room, 0});
  painter.drawLines(sample);
}

/// A number is left out where it would cover another.
void drawNumbers(QPainter& painter, const std::vector<CellMark>& cells, const Sight& sight, const QRect& within) {
  constexpr int grain = 4;
  QImage taken(within.size() / grain + QSize(1, 1), QImage::Format_Grayscale8);
  taken.fill(0);
  const auto claim = [&](const QRect& box) {
    const QRect part = QRect(box.topLeft() / grain, box.bottomRight() / grain) & taken.rect();
    for (int y = part.top(); y <= part.bottom(); ++y)
      if (std::ranges::count(std::span(taken.constScanLine(y) + part.left(), part.width()), 1) > 0) return false;
    for (int y = part.top(); y <= part.bottom(); ++y) std::fill_n(taken.scanLine(y) + part.left(), part.width(), 1);
    return true;
  };
  const int digitWidth = painter.fontMetrics().horizontalAdvance('0');
  for (const CellMark& cell : cells) {
    const QString text = QString::number(cell.number);
    QRect box(0, 0, static_cast<int>(text.size()) * digitWidth + 2, painter.fontMetrics().ascent());
    box.moveCenter(sight.onScreen(cell.centre).toPoint());
    if (!sight.shows(cell.centre, cell.radius) || !within.contains(box.center()) || !claim(box)) continue;
    painter.fillRect(box, QColor(0, 0, 0, 130));
    painter.setPen(Qt::white);
    painter.drawText(box, Qt::AlignCenter | Qt::TextDontClip, text);
  }
}

void drawColourBars(QPainter& painter, const Picture& picture, const Looks& looks, QRect within) {
  for (const Layer* layer : picture.overlays()) {
    if (looks.overlayOf(picture, *layer) == OverlayStyle::Hidden) continue;
    if (looks.showsClasses(*layer)) drawClassCounts(painter, *layer, within);
    const MeasuredLayer* colouring = looks.colouringOf(*layer);
    if (colouring == nullptr) continue;
    const int height =
        drawColourBar(painter, within, looks.overlayMapOf(*layer), colouring->title, looks.contrastOf(*layer));
    within.setBottom(within.bottom() - height - 4);
  }
}

}  // namespace

void drawTag(QPainter& painter, const QRect& within, Qt::Alignment corner, const QString& text, QColor colour) {
  const QRect box =
      painter.boundingRect(within.adjusted(6, 3, -6, -3), static_cast<int>(corner), text).adjusted(-6, -3, 6, 3);
  painter.fillRect(box, backing);
  painter.setPen(colour);
  painter.drawText(box, Qt::AlignCenter, text);
}

int drawColourBar(QPainter& painter, const QRect& within, const QString& colourMap, const QString& title,
                  Contrast ends) {
  const int line = painter.fontMetrics().height();
  QRect box(0, 0, clamped(painter.fontMetrics().horizontalAdvance(title) + 12, 130, 260), 2 * line + 16);
  box.moveBottomLeft(within.bottomLeft());
  painter.fillRect(box, backing);
  const QRect inner = box.adjusted(6, 3, -6, -3);
  const auto stops = colourStops(colourMap);
  QLinearGradient colours(inner.topLeft(), inner.topRight());
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) colours.setColorAt(share, colourIn(stops, share));
  painter.fillRect(inner.adjusted(0, line + 1, 0, -line - 1), colours);
  painter.setPen(Qt::white);
  painter.drawText(inner, Qt::AlignHCenter | Qt::AlignTop,
                   painter.fontMetrics().elidedText(title, Qt::ElideMiddle, inner.width() + 2));
  painter.drawText(inner, Qt::AlignLeft | Qt::AlignBottom, shortNumber(ends.low));
  painter.drawText(inner, Qt::AlignRight | Qt::AlignBottom, shortNumber(ends.high));
  return box.height();
}

double roundLengthBelow(double limit) {
  const double power = std::pow(10, std::floor(std::log10(limit)));
  if (limit >= 5 * power) return 5 * power;
  return limit >= 2 * power ? 2 * power : power;
}

void drawCrosshair(QPainter& painter, QPointF middle, double reach) {
  constexpr double gap = 4;
  painter.setPen(QColor(255, 235, 130, 170));
  for (const QPointF way : {QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)})
    painter.drawLine(middle + way * gap, middle + way * reach);
}

void annotate(QPainter& painter, const Picture& picture, const Looks& looks, const Sight& sight, QRect frame,
              const Annotations& annotations) {
  const ViewSettings& settings = looks.settings;
  const QRect within = frame.adjusted(margin, margin, -margin, -margin);
  for (const Layer* layer : settings.numbers && !picture.missing ? picture.overlays() : std::vector<const Layer*>())
    if (layer->cells && looks.overlayOf(picture, *layer) != OverlayStyle::Hidden) {
      drawNumbers(painter, *layer->cells, sight, QRect({}, sight.viewport / sight.pixelRatio));
      break;
    }
  if (annotations.onlyNumbers) return;
  drawColourBars(painter, picture, looks, within);
  if (picture.bad)
    drawTag(painter, within, Qt::AlignCenter, QObject::tr("Marked as bad: left out of all results"),
            theme::dark.warning);
  if (settings.scaleBar && within.width() > 0)
    drawScaleBar(painter, within, sight.scale, annotations.calibration.pixelSizeUm);
  if (settings.timeStamp && !annotations.time.isEmpty())
    drawTag(painter, within, Qt::AlignLeft | Qt::AlignTop, annotations.time);
  if (picture.missing)
    drawTag(painter, within, Qt::AlignCenter, QObject::tr("This frame was not acquired"), theme::dark.warning);
  // Below the time, which it would cover in a small view.
  if (!annotations.badge.isEmpty())
    drawTag(painter, within.adjusted(0, painter.fontMetrics().height() + 8, 0, 0), Qt::AlignLeft | Qt::AlignTop,
            annotations.badge, theme::dark.warning);
}

void annotate(QPainter& painter, const Picture& picture, const Looks& looks, const Placement& placement,
              const Annotations& annotations) {
  const Sight sight = placement.sight();
  const QRect whole({}, sight.viewport / sight.pixelRatio);
  const QRect covered = placement.within(picture.framing).covered(picture.framing.size);
  QRect frame(covered.topLeft() / sight.pixelRatio, covered.size() / sight.pixelRatio);
  if (frame.width() <= 240 || frame.height() <= 100) frame = whole;
  if (looks.settings.overlay != OverlayStyle::Hidden && placement.section.across == Axis::Z) {
    if (picture.leftOut) drawLeftOut(painter, *picture.leftOut, sight);
    if (!picture.arrows.empty() && !picture.missing)
      drawArrows(painter, picture.arrows, sight, frame.adjusted(margin, margin, -margin, -margin),
                 annotations.calibration);
  }
  annotate(painter, picture, looks, sight, frame, annotations);
  if (looks.settings.split) drawSplit(painter, whole.size(), *looks.settings.split);
}

}  // namespace cellreel::ui
