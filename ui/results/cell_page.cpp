#include <QLabel>

#include "ui/common/time_chart.hpp"
#include "ui/common/widgets.hpp"
#include "ui/results/column_choice.hpp"
#include "ui/results/lineage_view.hpp"
#include "ui/results/results_panel.hpp"

namespace cellreel::ui {

QWidget* makeCellPage(Document& document, Results& results) {
  auto* page = new QWidget;
  auto* column = named(new QComboBox, QObject::tr("Measure"));
  QLabel* title = named(plainLabel(), QObject::tr("Cell"));
  auto* chart = new TimeChart(QObject::tr("The cell over time"));
  auto* side = new QVBoxLayout;
  side->addWidget(column);
  side->addWidget(title);
  side->addStretch();
  side->addWidget(chart->takeSaveRow());
  auto* layout = new QHBoxLayout(page);
  layout->setContentsMargins(0, 4, 0, 0);
  layout->addLayout(side);
  layout->addWidget(chart, 3);
  layout->addWidget(new LineageView(document, results), 2);

  const auto draw = [=, &document, &results] {
    const std::string name = column->currentText().toStdString();
    const auto& measures = results.measures();
    Table curve{{"frame", name}, {}};
    for (int frame = 0; measures && measures->cells.has(name) && frame < document.frameCount(); ++frame)
      if (const auto row = results.selection().rowIn(frame))
        curve.values.insert(curve.values.end(), {1.0 * frame, measures->cells.at(*row, measures->cells.indexOf(name))});
    title->setText(curve.values.empty() ? QObject::tr("No cell is selected.")
                                        : QObject::tr("Cell %1\nframes %2 to %3")
                                              .arg(results.selection().label())
                                              .arg(curve.at(0, 0))
                                              .arg(curve.at(curve.rowCount() - 1, 0)));
    chart->setTable(curve.values.empty() ? Table() : curve);
  };
  QObject::connect(&results, &Results::changed, page, [column, &results] {
    if (const auto& measures = results.measures()) offerColumns(*column, measures->cells, 3, "area");
  });
  QObject::connect(&results.selection(), &CellSelection::changed, page, draw);
  QObject::connect(column, &QComboBox::currentIndexChanged, page, draw);
  QObject::connect(chart, &TimeChart::frameClicked, &document, &Document::setFrame);
  QObject::connect(&document, &Document::frameChanged, chart,
                   [chart, &document] { chart->markFrame(document.frame()); });
  return page;
}

}  // namespace cellreel::ui
