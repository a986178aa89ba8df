#pragma once

#include "ui/common/histogram_view.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/time_chart.hpp"
#include "ui/common/widgets.hpp"
#include "ui/recipe/parameter_row.hpp"
#include "ui/recipe/spectra_view.hpp"
#include "ui/recipe/wiring_row.hpp"
#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// The selected stage's help, problems, histogram and parameters.
class StageEditor : public QWidget {
 public:
  /// `dragSize` gets a button beside a diameter that sets the cells' size.
  StageEditor(Document& document, LivePreview& preview, QAction* dragSize);

 private:
  void refresh();
  void rebuild(const Stage* stage);
  void showSeries(const std::shared_ptr<const BoundStage>& bound);
  void dragMark(int mark, double value);

  Document& document_;
  LivePreview& preview_;
  QAction* dragSize_;
  std::pair<std::string, const StageType*> built_;
  QLabel* help_ = wrappedLabel({}, Tone::Quiet);
  QAbstractButton* more_ = nullptr;
  QLabel* definition_ = wrappedLabel();
  QLabel* problem_ = named(wrappedLabel({}, Tone::Error), tr("Problem"));
  QLabel* notices_ = wrappedLabel({}, Tone::Warning);
  WiringRow* wiring_ = new WiringRow(document_);
  HistogramView* histogram_ = named(new HistogramView(theme::warningRole), tr("Threshold histogram"));
  TimeChart* series_ = new TimeChart(tr("Stage curves"));
  Key plotted_;
  SpectraView* spectra_ = new SpectraView(document_, preview_);
  QVBoxLayout* rowLayout_ = column({}, {.spacing = 2});
  std::vector<ParameterRow*> rows_;
  QAbstractButton* rare_ = checkBox(tr("More settings"), [this](bool /*on*/) { refresh(); });
};

}  // namespace cellreel::ui
