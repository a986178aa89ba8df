#pragma once

#include <QString>
#include <optional>
#include <vector>

class QCustomPlot;

namespace cellreel::ui {

struct TimeBar {
  std::optional<double> ms;
  bool cached = false;
  bool operator==(const TimeBar&) const = default;
};

struct TimeRow {
  QString name;
  TimeBar cpu{};
  TimeBar gpu{};
  bool operator==(const TimeRow&) const = default;
};

/// A chart for `drawStageTimes`.
QCustomPlot* makeStageChart();
/// A pair of bars for each row, on a log axis, each with its time and the GPU's with its speed-up.
void drawStageTimes(QCustomPlot& plot, const std::vector<TimeRow>& rows);

}  // namespace cellreel::ui
