#include "ui/common/plot.hpp"

#include "core/base/error.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

namespace {

class ThemedPlot : public QCustomPlot {
 public:
  void takeColours() {
    const theme::Colours& colours = theme::now();
    setBackground(colours.well);
    for (QCPAxis* axis : {xAxis, yAxis}) {
      axis->setBasePen(QPen(colours.control));
      axis->setTickPen(QPen(colours.control));
      axis->setTickLabelColor(colours.quiet);
      axis->setLabelColor(colours.quiet);
      axis->grid()->setPen(QPen(colours.panel));
      axis->grid()->setZeroLinePen(QPen(colours.control));
    }
    legend->setBrush(colours.well);
    legend->setTextColor(colours.text);
  }

 protected:
  void changeEvent(QEvent* event) override {
    if (event->type() != QEvent::PaletteChange) return;
    takeColours();
    replot(rpQueuedReplot);
  }
};

}  // namespace

QCustomPlot* makePlot(const QString& name) {
  auto* plot = named(new ThemedPlot, name);
  QFont small = plot->font();
  small.setPointSizeF(0.88 * small.pointSizeF());
  plot->setFont(small);
  plot->setFocusPolicy(Qt::NoFocus);
  plot->axisRect()->setMinimumMargins({4, 4, 10, 4});
  for (QCPAxis* axis : {plot->xAxis, plot->yAxis}) {
    axis->setSubTicks(false);
    axis->setTickLabelFont(small);
    axis->setLabelFont(small);
    axis->setLabelPadding(1);
    axis->setPadding(3);
  }
  plot->legend->setBorderPen(Qt::NoPen);
  plot->legend->setFont(small);
  plot->axisRect()->insetLayout()->setInsetAlignment(0, Qt::AlignLeft | Qt::AlignTop);
  plot->takeColours();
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

QColor curveColour(std::size_t index) {
  // They stand out in both themes and over a movie, and colour-blind readers can tell them apart.
  constexpr std::array<QRgb, 6> first{0x3E9BDC, 0xE69F00, 0x1FB48A, 0xD873B0, 0xE0602A, 0x9A8CF0};
  // Steps of the golden angle keep any number of hues apart.
  return index < first.size() ? QColor(first.at(index))
                              : QColor::fromHsv(static_cast<int>(index * 137 % 360), 160, 205);
}

void savePng(const QImage& image, const Path& path) {
  QBuffer buffer;
  if (!image.save(&buffer, "PNG")) throw IoError("Cannot make the picture for " + inQuotes(path) + ".");
  writeTextFile(path, buffer.data().toStdString());
}

}  // namespace cellreel::ui
