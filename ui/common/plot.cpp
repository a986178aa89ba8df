#include "ui/common/plot.hpp"

#include "core/base/error.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

QCustomPlot* makePlot(const QString& name) {
  auto* plot = named(new QCustomPlot, name);
  QFont small = plot->font();
  small.setPointSizeF(0.88 * small.pointSizeF());
  plot->setFont(small);
  plot->setBackground(theme::well);
  plot->setFocusPolicy(Qt::NoFocus);
  plot->axisRect()->setMinimumMargins({4, 4, 10, 4});
  for (QCPAxis* axis : {plot->xAxis, plot->yAxis}) {
    axis->setBasePen(QPen(theme::control));
    axis->setTickPen(QPen(theme::control));
    axis->setSubTicks(false);
    axis->setTickLabelColor(theme::quiet);
    axis->setLabelColor(theme::quiet);
    axis->setTickLabelFont(small);
    axis->setLabelFont(small);
    axis->setPadding(3);
    axis->grid()->setPen(QPen(theme::panel));
    axis->grid()->setZeroLinePen(QPen(theme::control));
  }
  plot->legend->setBrush(theme::well);
  plot->legend->setBorderPen(Qt::NoPen);
  plot->legend->setTextColor(theme::text);
  plot->legend->setFont(small);
  plot->axisRect()->insetLayout()->setInsetAlignment(0, Qt::AlignLeft | Qt::AlignTop);
  return plot;
}

void makeLogarithmic(QCPAxis* axis) {
  axis->setScaleType(QCPAxis::stLogarithmic);
  axis->setTicker(QSharedPointer<QCPAxisTickerLog>::create());
  axis->setNumberFormat("g");
}

QCPItemText* addText(QCustomPlot* plot, QPointF place, Qt::Alignment alignment, const QString& text, QColor colour) {
  auto* item = new QCPItemText(plot);
  item->position->setCoords(place);
  item->setPositionAlignment(alignment);
  item->setPadding({4, 0, 4, 0});
  item->setFont(plot->font());
  item->setColor(colour);
  item->setText(text);
  return item;
}

QCPGraph* addCurve(QCustomPlot* plot, const QString& name, QColor colour) {
  QCPGraph* curve = plot->addGraph();
  curve->setName(name);
  curve->setPen(QPen(colour));
  return curve;
}

void savePng(const QImage& image, const Path& path) {
  QBuffer buffer;
  if (!image.save(&buffer, "PNG")) throw IoError("Cannot make the picture for " + inQuotes(path) + ".");
  writeTextFile(path, buffer.data().toStdString());
}

}  // namespace cellreel::ui
