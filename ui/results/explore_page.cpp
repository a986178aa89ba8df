#include <QScopedValueRollback>

#include "core/jobs/session/recipe_edits.hpp"
#include "ui/common/widgets.hpp"
#include "ui/results/cell_plot.hpp"
#include "ui/results/column_choice.hpp"
#include "ui/results/results_panel.hpp"

namespace cellreel::ui {
namespace {

class ExplorePage : public QWidget {
 public:
  ExplorePage(Document& document, Results& results) : document_(document), results_(results) {
    named(scope_, tr("Plotted cells"))->addItems({tr("All frames"), tr("This frame"), tr("One per track")});
    connect(scope_, &QComboBox::activated, this, &ExplorePage::reload);
    keep_->setToolTip(tr("Add a gate to the recipe that drops all other cells, in every frame and in batches."));
    drop_->setToolTip(tr("Add a gate to the recipe that drops such cells, in every frame and in batches."));
    QLayout* bars = column({row({bars_.column, bars_.logarithmic}), {histogram_, 1}}, {.spacing = 3});
    QLayout* dots = column(
        {row({up_.column, up_.logarithmic, plainLabel(tr("vs.")), across_.column, across_.logarithmic}), {scatter_, 1}},
        {.spacing = 3});
    setLayout(column({{row({{bars, 2}, {dots, 3}}), 1}, row({scope_, nullptr, keep_, drop_}), note_},
                     {.margins = pageMargins, .spacing = 3}));

    for (CellPlot* plot : {histogram_, scatter_}) {
      connect(plot, &CellPlot::gateDrawn, this, [this, plot](const Gate& gate) { markGate(*plot, gate); });
      connect(plot, &CellPlot::clicked, this, &ExplorePage::selectRow);
    }
    connect(&results, &Results::changed, this, &ExplorePage::reload);
    connect(&results, &Results::markedChanged, this, [this] {
      if (!marking_) forgetGate();
      showMarks();
    });
    connect(&results.selection(), &CellSelection::changed, this, &ExplorePage::showSelection);
    connect(&document, &Document::frameChanged, this,
            [this] { scope_->currentIndex() == 1 ? reload() : showSelection(); });
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override { reload(); }

 private:
  struct AxisChoice {
    QComboBox* column;
    QAbstractButton* logarithmic;
  };

  AxisChoice makeAxis(const QString& name, void (ExplorePage::*redraw)()) {
    const auto change = [this, redraw] {
      if (!results_.measures()) return;
      forgetGate();
      (this->*redraw)();
      showMarks();
    };
    const AxisChoice axis{narrowChoice(name), named(checkBox(tr("log"), [change](bool /*on*/) { change(); }),
                                                    tr("%1 is logarithmic").arg(name))};
    connect(axis.column, &QComboBox::activated, this, change);
    return axis;
  }

  PlottedColumn plotted(const AxisChoice& axis) const {
    const MovieMeasures& measures = *results_.measures();
    const std::string name = chosenColumn(*axis.column);
    std::vector<double> values = measures.valuesOf(name);
    for (std::size_t row = 0; row < inScope_.size(); ++row)
      if (!inScope_[row]) values[row] = NAN;
    return {measures.described(name), std::move(values), document_.clock(), axis.logarithmic->isChecked()};
  }

  void drawHistogram() { histogram_->setColumns(plotted(bars_), {}); }
  void drawScatter() { scatter_->setColumns(plotted(across_), plotted(up_)); }
  bool showsTracks() const { return scope_->currentIndex() == 2 && results_.measures()->tracks.has("label"); }

  /// A track stands in the row of its middle frame.
  std::vector<bool> rowsInScope() const {
    const MovieMeasures& measures = *results_.measures();
    if (scope_->currentIndex() != 1 && !showsTracks()) return {};
    std::vector<bool> rows(measures.cells.rowCount());
    if (const auto frame = static_cast<std::size_t>(document_.frame());
        !showsTracks() && frame + 1 < measures.firstRows.size())
      for (std::size_t row = measures.firstRows[frame]; row < measures.firstRows[frame + 1]; ++row) rows[row] = true;
    if (showsTracks() && !measures.lineage)
      for (const double label : measures.tracks.column("label"))
        if (const auto row = measures.rowOf(document_.frameCount() / 2, static_cast<u32>(label))) rows[*row] = true;
    for (u32 id = 1; showsTracks() && measures.lineage && id <= measures.lineage->tracks.size(); ++id)
      if (const std::vector<Visit>& visits = measures.lineage->track(id).visits; !visits.empty())
        if (const auto row = measures.rowOf(visits[visits.size() / 2].frame, id)) rows[*row] = true;
    return rows;
  }

  void reload() {
    forgetGate();
    if (!isVisible()) return;
    const auto& measures = results_.measures();
    if (measures) {
      const QString brightness = QString("corrected_mean_ch%1").arg(greater(0, document_.source().channel()));
      offerColumns(*bars_.column, measures->columns, document_.clock(), {brightness});
      offerColumns(*across_.column, measures->columns, document_.clock(), {"^area", "^volume"});
      offerColumns(*up_.column, measures->columns, document_.clock(), {"_count$", brightness});
      inScope_ = rowsInScope();
      drawHistogram();
      drawScatter();
    } else {
      histogram_->setColumns({}, {});
      scatter_->setColumns({}, PlottedColumn());
    }
    showMarks();
  }

  void forgetGate() {
    if (!std::exchange(gate_, {})) return;
    for (CellPlot* plot : {histogram_, scatter_}) plot->forgetStroke();
  }

  void markGate(CellPlot& plot, const Gate& gate) {
    const QScopedValueRollback marking(marking_, true);
    (&plot == histogram_ ? scatter_ : histogram_)->forgetStroke();
    gate_ = gate;
    const std::vector<bool> rows = plot.rowsIn(gate);
    const auto& measures = results_.measures();
    results_.mark(showsTracks() ? measures->cellsOf(measures->tracksOf(rows)) : rows);
    if (!results_.marked()) showMarks();
  }

  void selectRow(std::optional<std::size_t> row) {
    if (row) {
      results_.selection().select(results_.measures()->frameIn(*row), results_.measures()->labelIn(*row));
      return;
    }
    forgetGate();
    results_.mark({});
    showMarks();
  }

  void showMarks() {
    if (!isVisible()) return;
    for (CellPlot* plot : {histogram_, scatter_}) plot->setMarked(results_.marked());
    for (QAbstractButton* button : {keep_, drop_}) button->setEnabled(gate_.has_value());
    const std::size_t rows = results_.measures() ? results_.measures()->cells.rowCount() : 0;
    note_->setText(results_.marked()
                       ? tr("%L1 of %L2 cells are marked.").arg(std::ranges::count(*results_.marked(), true)).arg(rows)
                       : tr("%L1 cells. Drag on a plot to mark some and gate them.").arg(rows));
    showSelection();
  }

  void showSelection() {
    if (!isVisible()) return;
    for (CellPlot* plot : {histogram_, scatter_}) plot->setSelected(results_.selection().rowIn(document_.frame()));
  }

  void addToRecipe(bool keepsInside) {
    try {
      document_.edit(
          [&, gate = *gate_](Recipe& recipe) { addGate(recipe, results_.measures()->id, gate, keepsInside); });
      document_.selectStage(static_cast<int>(document_.recipe().stages.size()) - 1);
      selectRow({});
    } catch (const InputError& error) {
      note_->setText(error.what());
    }
  }

  Document& document_;
  Results& results_;
  QComboBox* scope_ = new QComboBox;
  /// By row; empty for all.
  std::vector<bool> inScope_;
  AxisChoice bars_ = makeAxis(tr("Histogram of"), &ExplorePage::drawHistogram);
  AxisChoice across_ = makeAxis(tr("Scatter x"), &ExplorePage::drawScatter);
  AxisChoice up_ = makeAxis(tr("Scatter y"), &ExplorePage::drawScatter);
  CellPlot* histogram_ = new CellPlot(tr("Histogram"));
  CellPlot* scatter_ = new CellPlot(tr("Scatter plot"));
  QLabel* note_ = named(wrappedLabel({}, Tone::Quiet), tr("Marked cells"));
  QAbstractButton* keep_ = textButton(tr("Keep only these"), [this] { addToRecipe(true); });
  QAbstractButton* drop_ = textButton(tr("Drop these"), [this] { addToRecipe(false); });
  /// The one that made the marks, if one did.
  std::optional<Gate> gate_;
  bool marking_ = false;
};

}  // namespace

QWidget* makeExplorePage(Document& document, Results& results) {
  return new ExplorePage(document, results);
}

}  // namespace cellreel::ui
