#include "ui/common/plate_map.hpp"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>
#include <QtMath>

#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"

namespace cellreel::ui {

PlateMap::PlateMap(const QStringList& names, const std::vector<std::optional<Well>>& wells)
    : isPlate_(!wells.empty() && std::ranges::count(wells, std::optional<Well>()) == 0) {
  setAccessibleName(tr("Plate map"));
  setMinimumSize(320, 220);
  for (const QString& name : names) places_.push_back({name, wells.at(places_.size()).value_or(Well())});
  const int columns = qCeil(std::sqrt(1.5 * static_cast<double>(names.size())));
  std::map<Well, int> counts;
  first_ = {INT_MAX, INT_MAX};
  for (int index = 0; Place & place : places_) {
    if (!isPlate_) place.well = {index / columns, index % columns};
    ++index;
    place.index = counts[place.well]++;
    perSide_ = greater(perSide_, qCeil(std::sqrt(place.index + 1)));
    first_ = {lesser(first_.row, place.well.row), lesser(first_.column, place.well.column)};
    last_ = {greater(last_.row, place.well.row), greater(last_.column, place.well.column)};
  }
}

void PlateMap::setPicture(int place, const QImage& picture) {
  places_.at(place).picture = picture;
  update(areaOf(place).toAlignedRect());
}

void PlateMap::setLabel(int place, QColor colour, const QString& text) {
  places_.at(place).colour = colour;
  places_.at(place).label = text;
  update();
}

void PlateMap::setCurrent(int place) {
  current_ = place;
  update();
}

int PlateMap::pictureCount() const {
  return static_cast<int>(std::ranges::count_if(places_, [](const Place& place) { return !place.picture.isNull(); }));
}

QRectF PlateMap::areaOf(Well well) const {
  const double margin = isPlate_ ? fontMetrics().height() + 8 : 0;
  const QSizeF wells(last_.column - first_.column + 1, last_.row - first_.row + 1);
  const double side = lesser((width() - margin) / wells.width(), (height() - margin) / wells.height());
  const QPointF corner((width() + margin - side * wells.width()) / 2, (height() + margin - side * wells.height()) / 2);
  return QRectF(corner + side * QPointF(well.column - first_.column, well.row - first_.row), QSizeF(side, side))
      .adjusted(2, 2, -2, -2);
}

QRectF PlateMap::areaOf(int place) const {
  const QRectF well = areaOf(places_.at(place).well);
  const double side = well.width() / perSide_;
  const auto [row, column] = std::pair(places_[place].index / perSide_, places_[place].index % perSide_);
  return {well.topLeft() + side * QPointF(column, row), QSizeF(side, side)};
}

int PlateMap::placeAt(QPointF point) const {
  for (int place = 0; place < std::ssize(places_); ++place)
    if (areaOf(place).contains(point)) return place;
  return -1;
}

bool PlateMap::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const int place = placeAt(help->pos());
  QToolTip::showText(help->globalPos(),
                     place < 0 ? QString() : plainTip(places_[place].name + ' ' + places_[place].label), this);
  return true;
}

void PlateMap::paintEvent(QPaintEvent* event) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::SmoothPixmapTransform);
  painter.setPen(theme::now().quiet);
  const double margin = fontMetrics().height() + 6;
  for (Well well = first_; isPlate_ && well.row <= last_.row; ++well.row)
    for (well.column = first_.column; well.column <= last_.column; ++well.column) {
      const QRectF area = areaOf(well);
      painter.fillRect(area, theme::now().well);
      if (well.row == first_.row)
        painter.drawText(QRectF(area.left() - 9, area.top() - margin, area.width() + 18, margin), Qt::AlignCenter,
                         QString::number(well.column + 1));
      if (well.column == first_.column)
        painter.drawText(QRectF(area.left() - margin, area.top(), margin, area.height()),
                         Qt::AlignCenter | Qt::TextDontClip, qt(well.rowName()));
    }

  for (int index = 0; index < std::ssize(places_); ++index)
    if (areaOf(index).intersects(event->rect())) paintPlace(painter, index);
  painter.setPen(QPen(theme::dark.warning, 3));
  if (current_ >= 0) painter.drawRect(areaOf(current_));
  for (const int place : draggedOver()) painter.drawRect(areaOf(place));
}

void PlateMap::paintPlace(QPainter& painter, int index) const {
  const Place& place = places_[index];
  const QRectF area = areaOf(index);
  const double line = fontMetrics().height() + 6;
  painter.fillRect(area, place.colour.isValid() ? place.colour : theme::now().control);
  painter.drawImage(area, place.picture);
  painter.setPen(Qt::black);
  QStringList lines = place.label.split('\n');
  for (QString& text : lines) text = fontMetrics().elidedText(text, Qt::ElideRight, qFloor(area.width()));
  if (area.height() > 1.5 * line) painter.drawText(area, Qt::AlignCenter, lines.join('\n'));
  if (isPlate_ || area.height() < 3 * line) return;
  const QRectF caption = area.adjusted(0, area.height() - line, 0, 0);
  painter.fillRect(caption, QColor(0, 0, 0, 150));
  painter.setPen(Qt::white);
  painter.drawText(caption, Qt::AlignCenter,
                   fontMetrics().elidedText(place.name, Qt::ElideMiddle, qFloor(area.width())));
}

QList<int> PlateMap::draggedOver() const {
  QList<int> touched;
  for (int place = 0; drag_ && place < std::ssize(places_); ++place)
    if (areaOf(place).intersects(QRectF(drag_->p1(), drag_->p2()).normalized().adjusted(0, 0, 1, 1))) touched << place;
  return touched;
}

void PlateMap::mousePressEvent(QMouseEvent* event) {
  drag_ = QLineF(event->position(), event->position());
  if (const int place = placeAt(event->position()); place >= 0) emit chosen(place);
}

void PlateMap::mouseMoveEvent(QMouseEvent* event) {
  if (drag_) drag_->setP2(event->position());
  update();
}

void PlateMap::mouseReleaseEvent(QMouseEvent* event) {
  mouseMoveEvent(event);
  const QList<int> places = draggedOver();
  drag_.reset();
  if (!places.empty()) emit covered(places);
}

}  // namespace cellreel::ui
