#include "ui/speed/sweep_dialog.hpp"

#include "ui/common/ask_for_path.hpp"
#include "ui/common/plot.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"

namespace cellreel::ui {
namespace {

QCustomPlot* makeSweepPlot(const QString& across, const QString& up, const std::vector<int>& extents) {
  QCustomPlot* plot = makePlot(across);
  makeLogarithmic(plot->xAxis);
  makeLogarithmic(plot->yAxis);
  const auto ticks = QSharedPointer<QCPAxisTickerText>::create();
  for (int last = 0; const int extent : extents)
    if (extent > 1.5 * std::exchange(last, extent)) ticks->addTick(extent, QString::number(extent));
  plot->xAxis->setTicker(ticks);
  plot->xAxis->setRange(extents.front() / 1.3, extents.back() * 1.3);
  plot->xAxis->setLabel(across);
  plot->yAxis->setLabel(up);
  plot->legend->setVisible(true);
  plot->setMinimumSize(400, 360);
  return plot;
}

void markCrossover(QCustomPlot& plot, const std::vector<SweepPoint>& points) {
  const auto crossover = crossoverOf(points);
  if (!crossover) return;
  auto* line = new QCPItemStraightLine(&plot);
  line->point1->setCoords(*crossover, 1);
  line->point2->setCoords(*crossover, 10);
  line->setPen(QPen(theme::now().warning, 1, Qt::DashLine));
  const bool late = *crossover > std::sqrt(plot.xAxis->range().lower * plot.xAxis->range().upper);
  addText(&plot, {*crossover, plot.yAxis->range().lower * 1.1},
          Qt::AlignBottom | (late ? Qt::AlignRight : Qt::AlignLeft),
          QObject::tr("the GPU is ahead from %1").arg(std::ceil(*crossover - 1e-6)), theme::now().warning);
}

void drawSweep(QCustomPlot& plot, const Sweep& sweep, const std::vector<SweepPoint>& points) {
  plot.clearGraphs();
  plot.clearItems();
  for (const auto& [name, colour, ms] : {std::tuple{sweep.cpuName, theme::now().cpu, &SweepPoint::cpuMs},
                                         {sweep.gpuName, theme::now().gpu, &SweepPoint::gpuMs}}) {
    if (name.empty()) continue;
    QCPGraph* curve = addCurve(&plot, qt(name), colour);
    curve->setScatterStyle({QCPScatterStyle::ssDisc, 6});
    for (const SweepPoint& point : points)
      if (const auto time = point.*ms) curve->addData(point.extent, *time);
  }
  if (!points.empty()) {
    plot.yAxis->rescale();
    plot.yAxis->setRange(plot.yAxis->range().lower / 4, plot.yAxis->range().upper * 8);
  }
  markCrossover(plot, points);
  plot.replot(QCustomPlot::rpQueuedRefresh);
}

}  // namespace

SweepDialog::SweepDialog(QWidget* parent, LivePreview& preview)
    : QDialog(parent),
      bySide_(makeSweepPlot(tr("Side of the frame, px"), tr("ms for one frame"), SweepExtents().sides)),
      byLength_(makeSweepPlot(tr("Length of the movie, frames"), tr("ms for the movie"), SweepExtents().lengths)) {
  connect(&task_, &Task::failed, status_, &QLabel::setText);
  setWindowTitle(tr("Speed sweep"));
  setAttribute(Qt::WA_DeleteOnClose);
  charts_->setLayout(row({bySide_, byLength_}));
  QAbstractButton* saveTable = textButton(tr("Save CSV…"), [this] {
    save(tr("Save the table"), "csv", [this](const Path& path) { writeTextFile(path, toCsv(sweep_)); });
  });
  QAbstractButton* saveCharts = textButton(tr("Save PNG…"), [this] {
    save(tr("Save the charts"), "png", [this](const Path& path) { savePng(charts_->grab().toImage(), path); });
  });
  QLayout* bottom = row({{status_, 1}, saveTable, saveCharts, textButton(tr("Close"), [this] { reject(); })});
  setLayout(column({{charts_, 1}, bottom}, {.margins = usualMargins}));
  resize(940, 480);

  preview.setQuiet(true);
  connect(this, &QDialog::finished, &preview, [&preview] { preview.setQuiet(false); });
  task_.restart([this, &preview, now = preview.snapshot()](const Task::Run& run) {
    // Work that is still under way would be timed too.
    while (!preview.idle() && !run.stop.stop_requested()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const auto show = [&](const Sweep& sofar) { run.deliver([this, sofar] { showSweep(sofar); }); };
    const Sweep sweep = runSweep(now.engines, now.source, now.recipe, {}, show, run.stop);
    rememberSweep(sweep, now.recipe);
    run.deliver([this, alone = sweep.gpuName.empty()] {
      status_->setText(alone ? tr("Done. There is no GPU to compare with.")
                             : tr("Done. The backend 'auto' now follows this measurement for this recipe."));
    });
  });
}

void SweepDialog::showSweep(const Sweep& sweep) {
  sweep_ = sweep;
  drawSweep(*bySide_, sweep, sweep.bySide);
  drawSweep(*byLength_, sweep, sweep.byLength);
}

void SweepDialog::save(const QString& title, const QString& extension, const std::function<void(const Path&)>& write) {
  askForPath(this, PathKind::ToSave, title, "*." + extension, "sweep." + extension, [this, write](const QString& path) {
    try {
      write(path.toStdString());
    } catch (const Error& error) {
      status_->setText(error.what());
    }
  });
}

}  // namespace cellreel::ui
