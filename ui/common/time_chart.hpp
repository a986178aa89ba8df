#pragma once

#include <QLabel>
#include <QWidget>

#include "core/results/table.hpp"

class QCustomPlot;
class QCPItemStraightLine;

namespace cellreel::ui {

/// Curves over the movie's frames. A click goes to a frame, and it saves as CSV, PNG or PDF.
class TimeChart : public QWidget {
  Q_OBJECT

 public:
  explicit TimeChart(const QString& name);

  /// The first column holds the frames, and each other is a curve.
  void setTable(Table table);
  const Table& table() const { return table_; }
  void markFrame(int frame);
  /// For a layout with more room beside the chart than below it.
  QWidget* takeSaveRow() const { return saveRow_; }
  QCustomPlot& plot() const { return *plot_; }

 signals:
  void frameClicked(int frame);

 private:
  void save(const QString& path);

  Table table_;
  QCustomPlot* plot_;
  QCPItemStraightLine* cursor_;
  QLabel* complaint_;
  QWidget* saveRow_ = new QWidget;
};

}  // namespace cellreel::ui
