#pragma once

#include <QWidget>

#include "core/formats/wells.hpp"

namespace cellreel::ui {

/// Named places as the wells of a plate, or in rows unless all lie in wells. Several may share a well.
class PlateMap : public QWidget {
  Q_OBJECT

 public:
  /// `wells` has one for each name.
  PlateMap(const QStringList& names, const std::vector<std::optional<Well>>& wells);

  void setPicture(int place, const QImage& picture);
  /// In place of a picture. An invalid colour leaves it blank.
  void setLabel(int place, QColor colour, const QString& text);
  void setCurrent(int place);
  QRectF areaOf(int place) const;
  int pictureCount() const;

 signals:
  void chosen(int place);
  /// Those that a click or a dragged rectangle touches.
  void covered(const QList<int>& places);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  struct Place {
    QString name;
    Well well;
    /// Among those of its well.
    int index = 0;
    QImage picture{};
    QColor colour{};
    QString label{};
  };

  QRectF areaOf(Well well) const;
  QList<int> draggedOver() const;
  void paintPlace(QPainter& painter, int index) const;
  /// -1 for none.
  int placeAt(QPointF point) const;

  std::vector<Place> places_;
  bool isPlate_ = true;
  /// The wells that are drawn.
  Well first_;
  Well last_;
  /// The places of a well lie in a square grid with this many to a side.
  int perSide_ = 1;
  int current_ = -1;
  /// From the press to the pointer.
  std::optional<QLineF> drag_;
};

}  // namespace cellreel::ui
