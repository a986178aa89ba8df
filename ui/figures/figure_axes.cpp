#include "ui/figures/figure_axes.hpp"

#include "ui/figures/figure_drawing.hpp"

namespace cellreel::ui {
namespace {

QPen axisPen() {
  return {Qt::black, 1.0};
}

/// That of its marks with their bands, and a little more.
QCPRange fittingRange(const Figure& figure, bool vertical) {
  const bool logarithmic = (vertical ? figure.y : figure.x).logarithmic;
  std::vector<double> values;
  for (const Figure::Series& series : figure.series)
    for (const Figure::Mark& mark : series.marks)
      // A band that nears 0 would stretch a logarithmic axis without end.
      for (const double value : vertical ? std::array{mark.at.y, logarithmic ? NAN : mark.low, mark.high}
                                         : std::array<double, 3>{mark.at.x, NAN, NAN})
        if (const double scaled = logarithmic ? std::log10(value) : value; std::isfinite(scaled))
          values.push_back(scaled);
  auto [low, high] = values.empty() ? std::ranges::min_max_result{0.0, 1.0} : std::ranges::minmax(values);
  // An amount is easier to judge from 0.
  if (vertical && !logarithmic && low > 0 && low < high / 2) low = 0;
  const double span = high > low ? high - low : greater(std::abs(high), 1.0);
  if (low != 0 || !vertical) low -= 0.03 * span;
  high += (vertical && !figure.labels.empty() ? 0.14 : 0.04) * span;
  return logarithmic ? QCPRange(std::pow(10, low), std::pow(10, high)) : QCPRange(low, high);
}

/// At the powers of ten, and between them if there are few.
std::map<double, std::string> logarithmicTicks(QCPRange range) {
  std::map<double, std::string> ticks;
  const bool few = range.upper < 300 * range.lower;
  for (int power = qFloor(std::log10(range.lower)); power <= std::log10(range.upper); ++power)
    for (const double digit : {1, 2, 5})
      if (digit == 1 || few) ticks[digit * std::pow(10, power)] = roughly(digit * std::pow(10, power));
  return ticks;
}

void dressAxis(QCPAxis& axis, const Figure::Axis& wanted, QCPRange range) {
  axis.setScaleType(wanted.logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
  if (wanted.range) range = {wanted.range->first, wanted.range->second};
  // One limit may lie beyond all values.
  const double span = wanted.logarithmic ? 0 : range.size();
  const double factor = wanted.logarithmic ? 10 : 1;
  if (wanted.low >= range.upper) range.upper = *wanted.low * factor + span;
  if (wanted.high && *wanted.high <= range.lower) range.lower = *wanted.high / factor - span;
  axis.setRange(wanted.low.value_or(range.lower), wanted.high.value_or(range.upper));
  axis.setRangeReversed(wanted.reversed);
  axis.setVisible(!wanted.title.empty() || !wanted.ticks.empty());
  axis.setLabel(printable(wanted.title));
  axis.setLabelFont(figureFont(7));
  axis.setTickLabelFont(figureFont(6.5));
  axis.setBasePen(axisPen());
  axis.setTickPen(axisPen());
  axis.setTickLength(0, 4);
  axis.setSubTicks(false);
  axis.setTickLabelPadding(3);
  axis.setPadding(2);
  axis.setNumberFormat("g");
  axis.grid()->setVisible(false);
  axis.ticker()->setTickStepStrategy(QCPAxisTicker::tssReadability);
  // Within a short stretch of a logarithmic axis, there may be no round number but the usual ones.
  if (wanted.ticks.empty() && (!wanted.logarithmic || axis.range().upper < 6 * axis.range().lower)) return;
  const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
  constexpr int longestTick = 150;
  for (const auto& [place, text] : wanted.ticks.empty() ? logarithmicTicks(axis.range()) : wanted.ticks)
    ticker->addTick(place,
                    QFontMetrics(axis.tickLabelFont()).elidedText(printable(text), Qt::ElideMiddle, longestTick));
  axis.setTicker(ticker);
}

void addLegend(QCustomPlot& plot, const Figure& figure, int width) {
  int widest = 0;
  for (const Figure::Series& series : figure.series) {
    if (series.name.empty()) continue;
    QCPGraph* entry = plot.addGraph();
    const QFontMetrics metrics(figureFont(6.5));
    entry->setName(metrics.elidedText(printable(series.name), Qt::ElideMiddle, width - 40));
    entry->setPen(series.style == Figure::Style::Dots ? QPen(Qt::NoPen) : QPen(QColor(series.colour), 3));
    if (series.style == Figure::Style::Dots) entry->setScatterStyle(symbolOf(series));
    widest = greater(widest, metrics.horizontalAdvance(entry->name()));
  }
  if (widest == 0) return;
  QCPLegend* legend = plot.legend;
  legend->setVisible(true);
  legend->setBorderPen(Qt::NoPen);
  legend->setBrush(Qt::NoBrush);
  legend->setFont(figureFont(6.5));
  legend->setIconSize(14, 14);
  legend->setIconTextPadding(4);
  legend->setRowSpacing(0);
  legend->setColumnSpacing(6);
  legend->setMargins({4, 4, 0, 0});
  legend->setWrap(greater(1, (width - 4) / (widest + 26)));
  legend->setFillOrder(QCPLayoutGrid::foColumnsFirst);
  plot.plotLayout()->addElement(1, 0, legend);
}

void addColourBar(QCustomPlot& plot, const Figure::Axis& axis, bool beside) {
  auto* bar = new QCPColorScale(&plot);
  plot.plotLayout()->addElement(beside ? 0 : 1, beside ? 1 : 0, bar);
  bar->setType(beside ? QCPAxis::atRight : QCPAxis::atBottom);
  QCPColorGradient ramp;
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) ramp.setColorStopAt(share, rampColour(share));
  bar->setGradient(ramp);
  bar->setBarWidth(10);
  bar->setDataRange({axis.range->first, axis.range->second});
  for (QCPAxis* side : bar->axis()->axisRect()->axes()) side->setSubTicks(false);
  dressAxis(*bar->axis(), axis, {});
  bar->setMinimumMargins(beside ? QMargins() : QMargins(60, 8, 60, 0));
  if (!beside) return;
  auto* level = new QCPMarginGroup(&plot);
  bar->setMarginGroup(QCP::msTop | QCP::msBottom, level);
  plot.axisRect()->setMarginGroup(QCP::msTop | QCP::msBottom, level);
  plot.plotLayout()->setColumnSpacing(0);
}

void layOut(QCustomPlot& plot, QSize size) {
  plot.setViewport({{}, size});
  for (const auto phase : {QCPLayoutElement::upPreparation, QCPLayoutElement::upMargins, QCPLayoutElement::upLayout})
    plot.plotLayout()->update(phase);
}

/// Slants the names under the axis if they would touch.
void fitTickLabels(QCustomPlot& plot, const Figure& figure) {
  const QFontMetrics metrics(plot.xAxis->tickLabelFont());
  for (const QString& label : plot.xAxis->tickVectorLabels())
    if (!figure.x.ticks.empty() &&
        metrics.horizontalAdvance(label) + 3 > plot.axisRect()->width() / std::ssize(figure.x.ticks))
      plot.xAxis->setTickLabelRotation(figure.x.logarithmic || figure.x.ticks.size() > 7 ? -60 : -90);
}

}  // namespace

QCPScatterStyle symbolOf(const Figure::Series& series) {
  constexpr std::array shapes{QCPScatterStyle::ssCircle, QCPScatterStyle::ssTriangle, QCPScatterStyle::ssSquare,
                              QCPScatterStyle::ssDiamond, QCPScatterStyle::ssTriangleInverted};
  const auto shape = shapes.at(series.shape % shapes.size());
  return {shape, QPen(Qt::white, 0.6), QBrush(QColor(series.colour)), shape == QCPScatterStyle::ssSquare ? 7.0 : 8.5};
}

int layOutAxes(QCustomPlot& plot, const Figure& figure, int width, int room) {
  plot.setBackground(QBrush(Qt::NoBrush));
  plot.setLocale(QLocale::c());
  plot.plotLayout()->setRowSpacing(0);
  // A number at the very top of an axis is left out unless all of it fits.
  plot.axisRect()->setMinimumMargins({2, 12, figure.x.title.empty() ? 4 : 16, 2});
  dressAxis(*plot.xAxis, figure.x, fittingRange(figure, false));
  dressAxis(*plot.yAxis, figure.y, fittingRange(figure, true));
  addLegend(plot, figure, width);
  if (figure.colourBar) addColourBar(plot, *figure.colourBar, figure.map.has_value());
  layOut(plot, {width, width});
  fitTickLabels(plot, figure);
  if (room > 0) {
    layOut(plot, {width, room});
    return room;
  }

  const int across = plot.axisRect()->width();
  const double ratio = plot.yAxis->range().size() / plot.xAxis->range().size();
  const int forNames = qRound(std::max(20.0 * static_cast<double>(figure.y.ticks.size()),
                                       figure.y.ticks.empty() ? 0 : lesser(5 * plot.yAxis->range().size(), 900.0)));
  const int tallest = qRound(1.3 * across);
  const int down =
      figure.equalScales ? lesser(qRound(ratio * across), tallest) : greater(lesser(2 * across / 3, 420), forNames);
  plot.axisRect()->setMinimumSize(0, down);
  plot.axisRect()->setMaximumSize(figure.equalScales ? qRound(down / ratio) : across, down);
  layOut(plot, {width, 4 * width});
  const int height = plot.plotLayout()->minimumOuterSizeHint().height();
  layOut(plot, {width, height});
  return height;
}

}  // namespace cellreel::ui
