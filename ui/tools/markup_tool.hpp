#pragma once

#include "ui/state/results.hpp"
#include "ui/view/movie_view.hpp"

namespace cellreel::ui {

enum class Tool { Select, Delete, Merge, Split, Paint, Add, Break, Join, Parent, Include, Exclude };

/// Turns the left mouse button on the view into selections, corrections and regions, and draws them.
class MarkupTool : public QObject {
  Q_OBJECT

 public:
  MarkupTool(Document& document, Results& results, MovieView& view);

  void choose(Tool tool);
  Tool tool() const { return tool_; }
  void setBrushRadius(double radius) { brushRadius_ = radius; }
  /// The first of a tool's two cells has been clicked.
  bool awaitsSecondCell() const { return first_.has_value(); }
  bool eventFilter(QObject* target, QEvent* event) override;

 signals:
  void changed();
  /// The user has clicked or drawn where a cell is.
  void cellMarked(int frame, const std::vector<Point>& stroke);

 private:
  void extendStroke(QPointF position);
  void finishStroke();
  void paint(QPainter& painter, int frame) const;

  Document& document_;
  Results& results_;
  MovieView& view_;
  Tool tool_ = Tool::Select;
  double brushRadius_ = 3;
  QPointF pressedAt_;
  std::vector<Point> stroke_;
  std::optional<std::pair<int, Point>> first_;
};

}  // namespace cellreel::ui
