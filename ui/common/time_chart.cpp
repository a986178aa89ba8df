#include "ui/common/time_chart.hpp"

#include <qcustomplot.h>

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

  // Above the axes, the legend hides no curve.
  plot_->plotLayout()->insertRow(0);
  auto* top = new QCPLayoutGrid;
  plot_->plotLayout()->addElement(0, 0, top);
  top->addElement(0, 0, plot_->legend);
  // An empty legend cannot stretch, and would squeeze the axes to its own width.
  top->addElement(0, 1, new QCPLayoutElement(plot_));
  top->setColumnStretchFactor(1, 0.001);
  plot_->plotLayout()->setRowStretchFactor(0, 0.001);
  plot_->plotLayout()->setRowSpacing(0);
  plot_->legend->setMargins({6, 0, 0, 0});
  plot_->legend->setRowSpacing(0);
  plot_->legend->setIconSize(18, 8);
  cursor_->setPen(theme::dark.quiet);
  placeCursor();
  connect(plot_, &QCustomPlot::mousePress, this, [this](const QMouseEvent* event) {
    emit frameClicked(clock_.frameNearest(plot_->xAxis->pixelToCoord(event->position().x())));
  });
  QAbstractButton* saveButton = textButton(tr("Save…"), [this] {
    askForPath(this, PathKind::ToSave, tr("Save the curves"), tr("Table (*.csv);;Picture (*.png);;Drawing (*.pdf)"),
               "curves.csv", [this](const QString& path) { save(path); });
  });
  saveRow_->setLayout(row({{complaint_, 1}, named(saveButton, tr("Save %1").arg(name))}));
  setLayout(column({{plot_, 1}, saveRow_}));
}

void TimeChart::setTable(Table table, const Clock& clock, const Quantity& values) {
  table_ = std::move(table);
  clock_ = clock;
  sharesClock_ = true;
  draw(std::vector(table_.columns.size(), clock), values);
}

void TimeChart::setTable(Table table, const std::vector<Clock>& clocks) {
  if (clocks.empty() || !std::ranges::all_of(clocks, &Clock::timed)) {
    setTable(std::move(table), Clock());
    return;
  }
  table_ = std::move(table);
  clock_ = std::ranges::max(clocks, {}, &Clock::secondsPerUnit);
  sharesClock_ = false;
  draw(clocks, {});
}

void TimeChart::draw(const std::vector<Clock>& clocks, const Quantity& quantity) {
  plot_->clearGraphs();
  plot_->xAxis->setLabel(clock_.axisTitle());
  plot_->yAxis->setLabel(qt(quantity.title));
  for (std::size_t column = 1; column < table_.columns.size(); ++column) {
    const Clock& own = clocks.at(column - 1);
    QCPGraph* curve = addCurve(plot_, qt(table_.columns[column].name), curveColour(column - 1));
    for (std::size_t index = 0; index < table_.rowCount(); ++index)
      curve->addData(own.at(static_cast<int>(table_.at(index, 0))) * own.secondsPerUnit() / clock_.secondsPerUnit(),
                     std::isfinite(table_.at(index, column)) ? quantity.factor * table_.at(index, column) : qQNaN());
    // A lone value makes no line.
    if (table_.rowCount() == 1) curve->setScatterStyle(QCPScatterStyle::ssDisc);
  }
  for (QCPItemStraightLine* line : std::exchange(stimuli_, {})) plot_->removeItem(line);
  for (const double time : clock_.stimuli()) {
    QCPItemStraightLine* line = stimuli_.emplace_back(new QCPItemStraightLine(plot_));
    line->setPen(QPen(theme::dark.accent, 1, Qt::DashLine));
    line->point1->setCoords(time / clock_.secondsPerUnit(), 0);
    line->point2->setCoords(time / clock_.secondsPerUnit(), 1);
  }
  placeCursor();
  plot_->rescaleAxes();
  constexpr int mostNamed = 8;
  plot_->legend->setVisible(plot_->graphCount() > (quantity.title.empty() || !sharesClock_ ? 0 : 1) &&
                            plot_->graphCount() <= mostNamed);
  if (!plot_->legend->visible()) plot_->legend->clearItems();
  int widest = 0;
  for (const std::string& name : namesOf(table_.columns))
    widest = greater(widest, plot_->fontMetrics().horizontalAdvance(qt(name)));
  plot_->legend->setWrap(greater(1, plot_->width() / (widest + 36)));
  plot_->legend->setFillOrder(QCPLegend::foColumnsFirst);
  plot_->yAxis->scaleRange(1.1);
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
