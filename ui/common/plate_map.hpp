#pragma once

#include <QWidget>

#include "core/formats/wells.hpp"

namespace cellreel::ui {

/// Named places as the wells of a plate, or in rows if their names are no wells. Several may share a well.
class PlateMap : public QWidget {
  Q_OBJECT

 public:
  explicit PlateMap(const QStringList& names);

  void setPicture(int place, const QImage& picture);
  void setCurrent(int place);
  QRectF areaOf(int place) const;
  int pictureCount() const;

 signals:
  void chosen(int place);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  struct Place {
    QString name;
    Well well;
    /// Among those of its well.
    int index = 0;
    QImage picture{};
  };

  QRectF areaOf(Well well) const;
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
};

}  // namespace cellreel::ui
