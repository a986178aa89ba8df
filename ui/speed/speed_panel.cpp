#include "ui/speed/speed_panel.hpp"

#include "core/base/text.hpp"
#include "ui/common/plot.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/speed/sweep_dialog.hpp"

namespace cellreel::ui {
namespace {

constexpr double traceSeconds = 15;

QString differenceText(const Comparison& comparison) {
  if (comparison.differingShare == 0) return QObject::tr("CPU and GPU results are identical.");
  if (comparison.kind == Kind::Grey)
    return QObject::tr("CPU and GPU differ by at most %1 grey levels.")
        .arg(shortNumber(comparison.largestDifference, 2));
  return QObject::tr("CPU and GPU differ in %1% of the pixels.").arg(shortNumber(100 * comparison.differingShare, 2));
}

QString usageText(const Cache& cache) {
  const Cache::Usage usage = cache.usage();
  return QObject::tr("%1 of %2")
      .arg(qt(formatBytes(usage.cachedBytes + usage.reservedBytes)), qt(formatBytes(usage.budgetBytes)));
}

QString paceText(const Pace& pace) {
  QStringList parts;
  for (const auto& [activity, ms] : pace.workMs)
    parts << QString("%1 %2").arg(QObject::tr(nameOf(activity)), shortNumber(ms, 2));
  return QObject::tr("%1, %2 frames/s, is limited by %3. In ms a frame: %4.")
      .arg(qt(pace.task), shortNumber(1000 * pace.frames / pace.totalMs, 3), QObject::tr(nameOf(pace.limit)),
           parts.join(", "));
}

void tint(QLabel* label, QColor colour) {
  QPalette palette = label->palette();
  palette.setColor(QPalette::WindowText, colour);
  label->setPalette(palette);
}

}  // namespace

SpeedPanel::SpeedPanel(Document& document, LivePreview& preview)
    : document_(document), preview_(preview), trace_(makePlot(tr("Frames per second"))) {
  named(backend_, tr("Backend"))->addItems({tr("auto"), tr("CPU"), tr("GPU")});
  backend_->setToolTip(
      tr("Where the view and exports are computed. Auto takes the GPU unless a sweep found the CPU faster."));
  connect(backend_, &QComboBox::activated, this,
          [this](int index) { preview_.setBackend(static_cast<BackendChoice>(index)); });
  compare_->setToolTip(tr("Also run each frame on the other backend. The view does not wait for it."));
  QAction* sweep = addAction(tr("Timing S&weep…"), this, [this] { (new SweepDialog(this, preview_))->open(); });
  QAbstractButton* sweepButton = textButton(tr("Sweep…"), sweep);
  sweepButton->setToolTip(tr("Time this recipe against frame size and movie length."));
  chart_->setToolTip(tr("Milliseconds for one frame. A dim bar is a cached stage's last real time."));
  pass_->setToolTip(
      tr("The latest pass over the movie. Its kinds of work overlap; the limit is what the rest waits for."));
  figures_->setAlignment(Qt::AlignTop);
  trace_->setFixedHeight(46);
  trace_->xAxis->setVisible(false);
  trace_->yAxis->ticker()->setTickCount(2);
  addCurve(trace_, {}, theme::now().accent);
  QCPItemText* rate = addText(trace_, {0, 0}, Qt::AlignLeft | Qt::AlignTop, {}, theme::dark.accent);
  rate->position->setType(QCPItemPosition::ptAxisRectRatio);
  rate->position->setCoords(0, 0);

  QLayout* controls = row({backend_, compare_, nullptr, sweepButton});
  setLayout(column({plainLabel(tr("Computing time of each stage"), Tone::Quiet),
                    {chart_, 1},
                    cpu_,
                    gpu_,
                    controls,
                    trace_,
                    figures_,
                    pass_},
                   {.margins = {4, 4, 6, 4}, .spacing = 3}));

  const auto allowSweep = [=, this] {
    sweep->setEnabled(document_.hasMovie() && !document_.usableRecipe().stages.empty());
  };
  for (const auto change : {&Document::movieChanged, &Document::recipeChanged})
    connect(&document, change, this, allowSweep);
  connect(&preview, &LivePreview::machineChanged, this, &SpeedPanel::showMachine);
  connect(&preview, &LivePreview::ticked, this, &SpeedPanel::refresh);
  allowSweep();
  showMachine();
}

void SpeedPanel::showMachine() {
  const Engine* gpu = preview_.gpu();
  cpu_->setText(tr("CPU: %1").arg(qt(preview_.engines().cpu().backend().hardwareName())));
  if (gpu != nullptr)
    gpu_->setText(tr("GPU: %1").arg(qt(gpu->backend().hardwareName())));
  else
    gpu_->setText(preview_.gpuKnown() ? tr("No GPU bars. %1").arg(qt(preview_.engines().gpuAbsence()))
                                      : tr("Looking for a GPU…"));
  tint(cpu_, theme::now().cpu);
  tint(gpu_, gpu != nullptr ? theme::now().gpu : theme::now().quiet);
  qobject_cast<QStandardItemModel*>(backend_->model())
      ->item(static_cast<int>(BackendChoice::Gpu))
      ->setEnabled(gpu != nullptr);
  compare_->setEnabled(gpu != nullptr);
  compare_->setChecked(gpu != nullptr && preview_.comparing());
}

std::vector<TimeRow> SpeedPanel::measuredRows() {
  const auto& times = preview_.speed().stages;
  std::vector<TimeRow> rows;
  TimeRow total{tr("recipe, ms"), {0, true}, {0, true}};
  for (const Stage& stage : document_.usableRecipe().stages) {
    if (!stage.enabled) continue;
    TimeRow& row = rows.emplace_back(TimeRow{.name = qt(stage.id == stage.type->name ? stage.type->title : stage.id)});
    for (const auto& [backend, side] :
         {std::pair{BackendKind::Cpu, &TimeRow::cpu}, {BackendKind::Gpu, &TimeRow::gpu}}) {
      TimeBar& bar = row.*side;
      TimeBar& sum = total.*side;
      if (const auto time = times.find({stage.id, backend}); time != times.end())
        bar = {time->second.ms, time->second.cached};
      sum = {sum.ms && bar.ms ? std::optional(*sum.ms + *bar.ms) : std::nullopt, sum.cached && bar.cached};
    }
  }
  if (!rows.empty()) rows.push_back(total);
  return rows;
}

void SpeedPanel::showRate() {
  SpeedRecord& speed = preview_.speed();
  const double rate = speed.framesPerSecond();
  const double now = speed.clock.elapsedMs() / 1000;
  QCPGraph* curve = trace_->graph();
  curve->addData(now, rate);
  curve->data()->removeBefore(now - traceSeconds);
  bool found = false;
  const double highest = curve->getValueRange(found).upper;
  // An idle window draws nothing.
  if (std::exchange(traceFlat_, highest == 0) && traceFlat_) return;
  trace_->xAxis->setRange(now - traceSeconds, now);
  trace_->yAxis->setRange(0, greater(10.0, 1.2 * highest));
  qobject_cast<QCPItemText*>(trace_->item())->setText(tr("%1 frames/s").arg(rate));
  trace_->replot(QCustomPlot::rpQueuedRefresh);
}

void SpeedPanel::showFigures() {
  const SpeedRecord& speed = preview_.speed();
  const auto milliseconds = [](std::optional<double> ms) {
    return ms ? tr("%1 ms").arg(shortNumber(*ms, 2)) : tr("none");
  };
  const Engine* gpu = preview_.gpu();
  QStringList lines{tr("Reading %1, display %2").arg(milliseconds(speed.readMs), milliseconds(speed.displayMs)),
                    tr("Memory %1").arg(usageText(preview_.engines().cpu().hostCache()))};
  if (gpu != nullptr) {
    lines[0] += tr(", upload %1, download %2").arg(milliseconds(speed.uploadMs), milliseconds(speed.downloadMs));
    lines[1] += tr(", GPU %1").arg(usageText(gpu->cache()));
    if (preview_.comparing()) lines << (speed.comparison ? differenceText(*speed.comparison) : QString());
  }
  figures_->setText(lines.join('\n'));
}

void SpeedPanel::showPass() {
  std::optional<Pace> latest;
  for (const Engine* engine : std::initializer_list<const Engine*>{&preview_.engines().cpu(), preview_.gpu()})
    if (const auto meter = engine != nullptr ? engine->latestPass() : nullptr)
      if (const Pace pace = meter->pace(); pace.frames > 0 && (!latest || pace.ageMs < latest->ageMs)) latest = pace;
  pass_->setVisible(latest.has_value());
  if (latest) pass_->setText(paceText(*latest));
}

void SpeedPanel::changeEvent(QEvent* event) {
  if (event->type() != QEvent::PaletteChange) return;
  drawnIn_ = {};
  showMachine();
}

void SpeedPanel::refresh() {
  if (visibleRegion().isEmpty()) return;
  backend_->setCurrentIndex(static_cast<int>(preview_.backend()));
  // Where a bar's text goes depends on the layout, which follows a drawing.
  if (auto rows = measuredRows(); rows != rows_ || drawnIn_ != chart_->axisRect()->rect()) {
    rows_ = std::move(rows);
    drawnIn_ = chart_->axisRect()->rect();
    drawStageTimes(*chart_, rows_);
  }
  showRate();
  showFigures();
  showPass();
}

}  // namespace cellreel::ui
