#include "ui/common/time_chart.hpp"

#include <qcustomplot.h>

#include <array>

#include "core/base/error.hpp"
#include "ui/common/ask_for_path.hpp"
#include "ui/common/plot.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

TimeChart::TimeChart(const QString& name)
    : plot_(makePlot(name)), cursor_(new QCPItemStraightLine(plot_)), complaint_(wrappedLabel({}, Tone::Error)) {
  plot_->setMinimumHeight(150);
  plot_->setToolTip(tr("Click to go to a frame."));
  plot_->xAxis->setLabel(tr("frame"));

  plot_->axisRect()->insetLayout()->setInsetAlignment(0, Qt::AlignTop | Qt::AlignLeft);
  cursor_->setPen(theme::quiet);
  markFrame(0);
  connect(plot_, &QCustomPlot::mousePress, this, [this](const QMouseEvent* event) {
    emit frameClicked(qRound(plot_->xAxis->pixelToCoord(event->position().x())));
  });
  QAbstractButton* saveButton = textButton(tr("Save…"), [this] {
    askForPath(this, PathKind::ToSave, tr("Save the curves"), tr("Table (*.csv);;Picture (*.png);;Drawing (*.pdf)"),
               "curves.csv", [this](const QString& path) { save(path); });
  });
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(plot_, 1);
  QHBoxLayout* bottom = row({complaint_, named(saveButton, tr("Save %1").arg(name))});
  bottom->setStretch(0, 1);
  bottom->setContentsMargins({});
  saveRow_->setLayout(bottom);
  layout->addWidget(saveRow_);
}

void TimeChart::setTable(Table table) {
  constexpr std::array colours{theme::accent, theme::cpu, theme::gpu, theme::error, theme::warning, theme::text};
  table_ = std::move(table);
  plot_->clearGraphs();
  for (std::size_t column = 1; column < table_.columns.size(); ++column) {
    // Steps of the golden angle keep any number of hues apart.
    const QColor colour = column <= colours.size() ? colours.at(column - 1)
                                                   : QColor::fromHsv(static_cast<int>(column * 137 % 360), 130, 230);
    QCPGraph* curve = addCurve(plot_, qt(table_.columns[column]), colour);
    for (std::size_t index = 0; index < table_.rowCount(); ++index)
      curve->addData(table_.at(index, 0), std::isfinite(table_.at(index, column)) ? table_.at(index, column) : qQNaN());
  }
  plot_->rescaleAxes();
  // Room for the legend above the curves.
  constexpr int legendRows = 3;
  plot_->legend->setVisible(plot_->graphCount() > 0 && plot_->graphCount() <= 3 * legendRows);
  plot_->legend->setWrap(legendRows);
  plot_->legend->setFillOrder(QCPLegend::foRowsFirst);
  const int rows = plot_->legend->visible() ? std::min(legendRows, plot_->graphCount()) : 0;
  const QCPRange values = plot_->yAxis->range();
  plot_->yAxis->setRange(values.lower - 0.05 * values.size(), values.upper + (0.1 + 0.2 * rows) * values.size());
  plot_->replot(QCustomPlot::rpQueuedReplot);
}

void TimeChart::markFrame(int frame) {
  if (cursor_->point1->key() == frame && cursor_->point2->key() == frame) return;
  cursor_->point1->setCoords(frame, 0);
  cursor_->point2->setCoords(frame, 1);
  if (isVisible()) plot_->replot(QCustomPlot::rpQueuedReplot);
}

void TimeChart::save(const QString& path) {
  constexpr QSize saved(720, 420);
  const Path file = path.toStdString();
  complaint_->clear();
  try {
    if (extensionOf(file) == ".png") {
      savePng(plot_->toPixmap(saved.width(), saved.height(), 2).toImage(), file);
    } else if (extensionOf(file) == ".pdf") {
      PendingFile pending(file, true);
      if (!plot_->savePdf(qt(pending.temporary().string()), saved.width(), saved.height()))
        throw IoError("Cannot write " + inQuotes(file) + ".");
      pending.commit();
    } else {
      writeTextFile(file, table_.csv());
    }
  } catch (const Error& error) {
    complaint_->setText(error.what());
  }
}

}  // namespace cellreel::ui
