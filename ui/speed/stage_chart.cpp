#include "ui/speed/stage_chart.hpp"

#include "ui/common/plot.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"

namespace cellreel::ui {
namespace {

constexpr double shortestMs = 0.01;

void drawBar(QCustomPlot& plot, double place, double thickness, const TimeBar& bar, QColor colour,
             const QString& remark) {
  if (!bar.ms) return;
  const double end = greater(*bar.ms, 1.2 * shortestMs);
  auto* box = new QCPItemRect(&plot);
  box->topLeft->setCoords(shortestMs, place - thickness / 2);
  box->bottomRight->setCoords(end, place + thickness / 2);
  box->setPen(Qt::NoPen);
  box->setAntialiased(false);
  colour.setAlpha(bar.cached ? 110 : 255);
  box->setBrush(colour);
  const QString text = shortNumber(*bar.ms, 2) + remark + (bar.cached ? QObject::tr(" cached") : QString());
  // The text goes inside a bar that leaves no room beside it.
  const bool inside =
      plot.xAxis->coordToPixel(end) + plot.fontMetrics().horizontalAdvance(text) + 8 > plot.axisRect()->right();
  // A text that fits neither beside its bar nor in it ends at the chart's edge.
  const bool straddles = inside && plot.xAxis->coordToPixel(end) - plot.fontMetrics().horizontalAdvance(text) - 8 <
                                       plot.axisRect()->left();
  addText(&plot, {straddles ? plot.xAxis->range().upper : end, place},
          Qt::AlignVCenter | (inside ? Qt::AlignRight : Qt::AlignLeft), text,
          inside && !straddles && !bar.cached ? theme::now().well : theme::now().text);
}

}  // namespace

QCustomPlot* makeStageChart() {
  QCustomPlot* plot = makePlot(QObject::tr("Time of each stage"));
  makeLogarithmic(plot->xAxis);
  plot->yAxis->setRangeReversed(true);
  plot->yAxis->grid()->setVisible(false);
  plot->yAxis->setTickLength(0);
  return plot;
}

void drawStageTimes(QCustomPlot& plot, const std::vector<TimeRow>& rows) {
  const auto names = QSharedPointer<QCPAxisTickerText>::create();
  double longestMs = 1;
  bool both = false;
  for (int index = 0; const TimeRow& row : rows) {
    names->addTick(index++, plot.fontMetrics().elidedText(row.name, Qt::ElideRight, plot.width() / 3));
    longestMs = std::max({longestMs, row.cpu.ms.value_or(0), row.gpu.ms.value_or(0)});
    both = both || (row.cpu.ms && row.gpu.ms);
  }
  const auto count = static_cast<int>(rows.size());
  plot.setMinimumHeight(count * ((both ? 2 : 1) * (plot.fontMetrics().height() - 1) + 4) + 30);
  plot.clearItems();
  plot.yAxis->setTickLabelColor(theme::now().text);
  plot.yAxis->setTicker(names);
  plot.yAxis->setRange(-0.5, greater(count, 1) - 0.5);
  plot.xAxis->setRange(shortestMs, 1.5 * std::pow(10, std::ceil(std::log10(longestMs))));
  constexpr int roomForEachPower = 400;
  plot.xAxis->ticker().staticCast<QCPAxisTickerLog>()->setLogBase(
      plot.width() < roomForEachPower && longestMs > 10 ? 100 : 10);
  for (int index = 0; index < count; ++index) {
    const TimeRow& row = rows[index];
    const double apart = both ? 0.22 : 0;
    const double thickness = both ? 0.41 : 0.7;
    drawBar(plot, index - apart, thickness, row.cpu, theme::now().cpu, {});
    drawBar(plot, index + apart, thickness, row.gpu, theme::now().gpu,
            row.cpu.ms && row.gpu.ms && *row.gpu.ms > 0
                ? QString(" · %1×").arg(shortNumber(*row.cpu.ms / *row.gpu.ms, 2))
                : QString());
  }
  plot.replot(QCustomPlot::rpQueuedRefresh);
}

}  // namespace cellreel::ui
