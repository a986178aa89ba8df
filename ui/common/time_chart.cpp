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
  plot_->setMinimumHeight(110);
  plot_->setToolTip(tr("Click to go to a frame."));

  plot_->axisRect()->insetLayout()->setInsetAlignment(0, Qt::AlignTop | Qt::AlignLeft);
  cursor_->setPen(theme::dark.quiet);
  placeCursor();
  connect(plot_, &QCustomPlot::mousePress, this, [this](const QMouseEvent* event) {
    emit frameClicked(clock_.frameNearest(plot_->xAxis->pixelToCoord(event->position().x())));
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

void TimeChart::setTable(Table table, const Clock& clock, const Quantity& values) {
  table_ = std::move(table);
  clock_ = clock;
  sharesClock_ = true;
  draw(std::vector(table_.columns.size(), clock), values);
}

void TimeChart::setTable(Table table, const std::vector<Clock>& clocks, const Quantity& values) {
  if (clocks.empty() || !std::ranges::all_of(clocks, &Clock::timed)) {
    setTable(std::move(table), Clock(), values);
    return;
  }
  table_ = std::move(table);
  clock_ = std::ranges::max(clocks, {}, &Clock::secondsPerUnit);
  sharesClock_ = false;
  draw(clocks, values);
}

void TimeChart::draw(const std::vector<Clock>& clocks, const Quantity& quantity) {
  plot_->clearGraphs();
  plot_->xAxis->setLabel(clock_.axisTitle());
  plot_->yAxis->setLabel(quantity.title);
  for (std::size_t column = 1; column < table_.columns.size(); ++column) {
    const Clock& own = clocks.at(column - 1);
    QCPGraph* curve = addCurve(plot_, qt(table_.columns[column]), curveColour(column - 1));
    for (std::size_t index = 0; index < table_.rowCount(); ++index)
      curve->addData(own.at(static_cast<int>(table_.at(index, 0))) * own.secondsPerUnit() / clock_.secondsPerUnit(),
                     std::isfinite(table_.at(index, column)) ? quantity.factor * table_.at(index, column) : qQNaN());
    // A lone value makes no line.
    if (table_.rowCount() == 1) curve->setScatterStyle(QCPScatterStyle::ssDisc);
  }
  placeCursor();
  plot_->rescaleAxes();
  // Room for the legend above the curves.
  const int legendRows = plot_->width() > 480 ? 1 : 3;
  constexpr int mostNamed = 8;
  plot_->legend->setVisible(plot_->graphCount() > (quantity.title.isEmpty() || !sharesClock_ ? 0 : 1) &&
                            plot_->graphCount() <= mostNamed);
  plot_->legend->setWrap(legendRows);
  plot_->legend->setFillOrder(QCPLegend::foRowsFirst);
  const int rows = plot_->legend->visible() ? std::min(legendRows, plot_->graphCount()) : 0;
  const QCPRange values = plot_->yAxis->range();
  plot_->yAxis->setRange(values.lower - 0.05 * values.size(), values.upper + (0.1 + 0.2 * rows) * values.size());
  plot_->replot(QCustomPlot::rpQueuedReplot);
}

void TimeChart::placeCursor() {
  cursor_->point1->setCoords(clock_.at(marked_), 0);
  cursor_->point2->setCoords(clock_.at(marked_), 1);
}

void TimeChart::markFrame(int frame) {
  if (std::exchange(marked_, frame) == frame) return;
  placeCursor();
  if (isVisible()) plot_->replot(QCustomPlot::rpQueuedReplot);
}

Table TimeChart::tableToSave() const {
  if (!clock_.timed() || !sharesClock_ || table_.columns.empty()) return table_;
  Table timed{table_.columns, {}};
  // It comes last, since scripts may count on the places of the others.
  timed.columns.emplace_back("time_s");
  for (std::size_t index = 0; index < table_.rowCount(); ++index) {
    for (std::size_t column = 0; column < table_.columns.size(); ++column)
      timed.values.push_back(table_.at(index, column));
    timed.values.push_back(clock_.at(static_cast<int>(table_.at(index, 0))) * clock_.secondsPerUnit());
  }
  return timed;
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
      writeTextFile(file, tableToSave().csv());
    }
  } catch (const Error& error) {
    complaint_->setText(error.what());
  }
}

}  // namespace cellreel::ui
