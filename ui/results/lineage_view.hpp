#pragma once

#include <QAbstractScrollArea>

#include "ui/state/results.hpp"

namespace cellreel::ui {

/// Families as trees, with time from left to right. A click selects a cell at that time.
class LineageView : public QAbstractScrollArea {
  Q_OBJECT

 public:
  /// All families, the largest first; or only that of the selected cell.
  enum class Scope { All, Selected };
  LineageView(Document& document, Results& results, Scope scope);

  /// A column of the cells or the tracks; empty for each track's own colour.
  void colourBy(const std::string& column);
  /// Where each track is drawn.
  std::map<u32, QLineF> branches();

 signals:
  /// It comes before the selection changes.
  void clicked(cellreel::Visit visit);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void resizeEvent(QResizeEvent* /*event*/) override { outdate(); }

 private:
  void outdate();
  std::vector<u32> foundersInOrder() const;
  /// Unless it is up to date.
  void arrange();
  void showSelected();
  double xOf(int frame) const;
  QLineF lineOf(u32 id) const;
  int treeHeight() const { return viewport()->height() - fontMetrics().height() - 2; }
  void paintTrack(QPainter& painter, u32 id) const;
  void paintTimeAxis(QPainter& painter) const;

  Document& document_;
  Results& results_;
  Scope scope_;
  std::string column_;
  bool isArranged_ = false;
  /// Null while there is nothing to draw.
  std::shared_ptr<const MovieMeasures> measures_;
  /// By track.
  std::map<u32, double> rows_;
  double rowHeight_ = 1;
  /// By row of the cells, in the units that are shown.
  std::vector<double> values_;
  Contrast range_;
};

}  // namespace cellreel::ui
