#pragma once

#include "ui/common/widgets.hpp"
#include "ui/speed/stage_chart.hpp"
#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// What the recipe costs on this machine's CPU and GPU. Its `actions()` belong in the View menu.
class SpeedPanel : public QWidget {
 public:
  SpeedPanel(Document& document, LivePreview& preview);
  const std::vector<TimeRow>& rows() const { return rows_; }

 protected:
  void changeEvent(QEvent* event) override;

 private:
  std::vector<TimeRow> measuredRows();
  void showMachine();
  void showRate();
  void showFigures();
  void showPass();
  void refresh();

  Document& document_;
  LivePreview& preview_;
  std::vector<TimeRow> rows_;
  QRect drawnIn_;
  QCustomPlot* chart_ = makeStageChart();
  QCustomPlot* trace_;
  bool traceFlat_ = false;
  QComboBox* backend_ = new QComboBox;
  QAbstractButton* compare_ = checkBox(tr("Compare"), [this](bool on) { preview_.setComparing(on); });
  QLabel* cpu_ = wrappedLabel();
  QLabel* gpu_ = named(wrappedLabel(), tr("GPU"));
  QLabel* figures_ = named(wrappedLabel({}, Tone::Quiet), tr("Transfers and memory"));
  QLabel* pass_ = named(wrappedLabel({}, Tone::Quiet), tr("Latest job"));
};

}  // namespace cellreel::ui
