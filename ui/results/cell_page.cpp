#include "ui/common/qt_text.hpp"
#include "ui/common/time_chart.hpp"
#include "ui/common/widgets.hpp"
#include "ui/results/column_choice.hpp"
#include "ui/results/lineage_view.hpp"
#include "ui/results/results_panel.hpp"

namespace cellreel::ui {

namespace {

/// `curve` has its frames.
QString describeCell(const Table& curve, Results& results, const Clock& clock) {
  const u32 label = results.selection().label();
  QStringList lines{QObject::tr("Cell %1").arg(label),
                    clock.text(static_cast<int>(curve.at(0, 0)), static_cast<int>(curve.at(curve.rowCount() - 1, 0)))};
  const Table& tracks = results.measures()->tracks;
  const auto row = results.measures()->trackRowOf(label);
  for (std::size_t column = 0; row && column < tracks.columns.size(); ++column) {
    const Quantity quantity = clock.quantityOf(tracks.columns[column]);
    if (tracks.columns[column].kind == ColumnKind::Measure && std::isfinite(tracks.at(*row, column)))
      lines << QString("%1: %2").arg(qt(quantity.title), shortNumber(quantity.factor * tracks.at(*row, column)));
  }
  return lines.join('\n');
}

}  // namespace

QWidget* makeCellPage(Document& document, Results& results) {
  auto* measure = narrowChoice(QObject::tr("Measure"));
  QLabel* title = named(plainLabel(), QObject::tr("Cell"));
  auto* chart = new TimeChart(QObject::tr("The cell over time"));
  auto* family = new LineageView(document, results, LineageView::Scope::Selected);
  QWidget* page =
      widgetWith(column({row({{measure, 1}, chart->takeSaveRow()}), {chart, 3}, {row({title, {family, 1}}), 2}},
                        {.margins = pageMargins, .spacing = 3}));

  const auto draw = [=, &document, &results] {
    const std::string name = chosenColumn(*measure);
    const auto& measures = results.measures();
    Table curve{{"frame", measures && measures->cells.has(name) ? measures->cells.described(name) : name}, {}};
    for (int frame = 0; measures && measures->cells.has(name) && frame < document.frameCount(); ++frame)
      if (const auto row = results.selection().rowIn(frame))
        curve.values.insert(curve.values.end(), {1.0 * frame, measures->cells.at(*row, measures->cells.indexOf(name))});
    title->setText(curve.values.empty() ? QObject::tr("Click a cell in the view.")
                                        : describeCell(curve, results, document.clock()));
    chart->setTable(curve.values.empty() ? Table() : curve, document.clock(),
                    document.clock().quantityOf(curve.columns[1]));
  };
  QObject::connect(&results, &Results::changed, page, [measure, &results, &document] {
    if (const auto& measures = results.measures())
      offerColumns(*measure, measures->cells.columns, document.clock(),
                   tellingColumns(measures->cells.columns, document.recipe().answer));
  });
  QObject::connect(&results.selection(), &CellSelection::changed, page, draw);
  QObject::connect(measure, &QComboBox::currentIndexChanged, page, draw);
  QObject::connect(chart, &TimeChart::frameClicked, &document, &Document::setFrame);
  QObject::connect(&document, &Document::frameChanged, chart,
                   [chart, &document] { chart->markFrame(document.frame()); });
  return page;
}

}  // namespace cellreel::ui
