#pragma once

#include <QLabel>
#include <QWidget>

#include "core/base/table.hpp"
#include "ui/common/clock.hpp"

class QCustomPlot;
class QCPItemStraightLine;

namespace cellreel::ui {

/// Curves over the movie's time. A click goes to a frame, and it saves as CSV, PNG or PDF.
class TimeChart : public QWidget {
  Q_OBJECT

 public:
  explicit TimeChart(const QString& name);

  /// The first column holds the frames, and each other is a curve.
  void setTable(Table table, const Clock& clock, const Quantity& values = {});
  /// The same for curves from several movies, each with its own clock.
  void setTable(Table table, const std::vector<Clock>& clocks);
  const Table& table() const { return table_; }
  void markFrame(int frame);
  /// For a layout with more room beside the chart than below it.
  QWidget* takeSaveRow() const { return saveRow_; }
  QCustomPlot& plot() const { return *plot_; }

 signals:
  void frameClicked(int frame);

 private:
  void draw(const std::vector<Clock>& clocks, const Quantity& values);
  void placeCursor();
  /// With the times, where all curves share them.
  Table tableToSave() const;
  void save(const QString& path);

  Table table_;
  /// That of the axis.
  Clock clock_;
  bool sharesClock_ = true;
  int marked_ = 0;
  QCustomPlot* plot_;
  QCPItemStraightLine* cursor_;
  std::vector<QCPItemStraightLine*> stimuli_;
  QLabel* complaint_;
  QWidget* saveRow_ = new QWidget;
};

}  // namespace cellreel::ui
