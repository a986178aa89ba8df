#include "ui/recipe/spectra_view.hpp"

#include "core/jobs/probe/region_spectra.hpp"
#include "core/stages/unmixing.hpp"
#include "ui/common/plot.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {

SpectraView::SpectraView(Document& document, LivePreview& preview)
    : document_(document), preview_(preview), plot_(makePlot(tr("Spectra"))) {
  plot_->setFixedHeight(110);
  plot_->setToolTip(tr("Each dye's brightness in each channel. The dye on view is bold."));
  const auto wholeNumbers = QSharedPointer<QCPAxisTickerFixed>::create();
  wholeNumbers->setScaleStrategy(QCPAxisTickerFixed::ssMultiples);
  plot_->xAxis->setTicker(wholeNumbers);
  plot_->xAxis->setLabel(tr("channel"));
  plot_->yAxis->ticker()->setTickCount(2);
  QAbstractButton* take = textButton(tr("Take the spectra from regions"), [this] { takeFromRegions(); });
  take->setToolTip(
      tr("Draw one region for each dye, on a cell that has only that dye. One named background is optional."));
  connect(&task_, &Task::failed, this, [this](const QString& message) { showText(complaint_, message); });
  connect(&document, &Document::movieChanged, &task_, &Task::cancel);
  setLayout(column({take, complaint_, plot_, residual_}));
  complaint_->hide();
}

void SpectraView::refresh(const std::shared_ptr<const BoundStage>& bound) {
  const auto found = bound ? bound->findings.get<stages::Unmixing>() : nullptr;
  plot_->setVisible(found != nullptr);
  residual_->setVisible(found != nullptr);
  if (!found || std::exchange(plotted_, bound->key) == bound->key) return;
  plot_->clearGraphs();
  for (int dye = 0; const std::vector<double>& spectrum : found->spectra.dyes) {
    QCPGraph* curve = addCurve(plot_, QString::number(dye), curveColour(dye));
    if (dye++ == bound->arguments.numberOr("component", -1)) curve->setPen(QPen(curve->pen().color(), 3));
    for (int channel = 0; const double value : spectrum) curve->addData(channel++, value);
  }
  plot_->rescaleAxes();
  plot_->yAxis->scaleRange(1.15);
  plot_->replot(QCustomPlot::rpQueuedReplot);
  residual_->setText(
      found->spectra.dyeCount() < found->spectra.channelCount()
          ? tr("Unexplained: %1%. The component residual shows where.").arg(shortNumber(100 * found->unexplained, 2))
          : tr("With a channel for each dye, there is no residual."));
}

void SpectraView::takeFromRegions() {
  if (!document_.hasMovie()) return;
  const int stage = document_.selectedStage();
  showText(complaint_, {});
  task_.restart(Task::onLane(preview_.snapshot(), [this, stage, taken = document_.recipe().stages.at(stage),
                                                   shapes = document_.recipe().markup.shapes, frame = document_.frame(),
                                                   slice = qRound(document_.cursor().z)](
                                                      const Task::Run& run, Lane& lane, const Snapshot& now) {
    RawFrames frames(lane, now.source, now.recipe.upTo(stage), {}, slice);
    run.deliver([=, this, spectra = spectraOfRegions(frames, shapes, frame)] {
      const auto index = document_.recipe().indexOf(taken.id);
      if (!index || document_.recipe().stages[*index].type != taken.type) return;
      document_.edit([&](Recipe& changed) { stages::setSpectra(changed.stages[*index].arguments, spectra); });
    });
  }));
}

}  // namespace cellreel::ui
