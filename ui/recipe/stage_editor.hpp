#pragma once

#include <QBoxLayout>

#include "ui/common/histogram_view.hpp"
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
  StageEditor(Document& document, LivePreview& preview);

 private:
  void refresh();
  void rebuild(const Stage* stage);
  void showSeries(const std::shared_ptr<const BoundStage>& bound);
  void dragMark(int mark, double value);

  Document& document_;
  LivePreview& preview_;
  std::pair<std::string, const StageType*> built_;
  QLabel* help_;
  QAbstractButton* more_ = nullptr;
  QLabel* definition_ = wrappedLabel();
  QLabel* problem_;
  QLabel* notices_;
  WiringRow* wiring_ = new WiringRow(document_);
  HistogramView* histogram_;
  TimeChart* series_ = new TimeChart(tr("Stage curves"));
  Key plotted_;
  SpectraView* spectra_ = new SpectraView(document_, preview_);
  QVBoxLayout* rowLayout_ = new QVBoxLayout;
  std::vector<ParameterRow*> rows_;
};

}  // namespace cellreel::ui
