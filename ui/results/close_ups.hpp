#pragma once

#include <QPainterPath>
#include <QWidget>

#include "ui/state/workspace.hpp"

namespace cellreel::ui {

/// The surroundings of a doubtful cell before and after, side by side. A click on either goes to its frame.
class CloseUps : public QWidget {
 public:
  explicit CloseUps(Workspace& workspace);

  /// Null for nothing.
  void showDoubt(const Doubt* doubt);
  /// Those that are on show.
  std::vector<int> frames() const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  struct Outlined {
    QPainterPath path;
    QColor colour;
    /// Its number; blank unless the doubt names it.
    QString name;
  };
  struct Side {
    int frame = 0;
    QImage pixels;
    std::vector<Outlined> cells;
  };

  static std::vector<Side> sidesOf(Lane& lane, const Snapshot& now, const Doubt& doubt, const MovieMeasures& measures,
                                   double radius);
  QRect squareOf(int side) const;

  Workspace& workspace_;
  std::vector<Side> sides_;
  Task task_;
};

}  // namespace cellreel::ui
