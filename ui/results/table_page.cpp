#include <QHeaderView>
#include <QScopedValueRollback>
#include <QTableView>
#include <numeric>

#include "ui/common/widgets.hpp"
#include "ui/results/results_panel.hpp"
#include "ui/results/rows_model.hpp"

namespace cellreel::ui {
namespace {

class TablePage : public QWidget {
 public:
  TablePage(Document& document, Results& results) : document_(document), results_(results) {
    named(kind_, tr("Rows"))
        ->addItems({tr("Cells in this frame"), tr("Tracks"), tr("Cells in all frames"), tr("Marked cells")});
    named(view_, tr("Table"))->setModel(model_);
    view_->setSelectionBehavior(QAbstractItemView::SelectRows);
    view_->setTabKeyNavigation(false);
    view_->verticalHeader()->hide();
    view_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 4);
    view_->horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    view_->horizontalHeader()->setResizeContentsPrecision(10);
    // Otherwise each painting of the header would ask whether a million rows are selected.
    view_->horizontalHeader()->setHighlightSections(false);
    view_->setSortingEnabled(true);
    setLayout(column({row({kind_, {count_, 1}, all_}), view_}, {.margins = pageMargins, .spacing = 3}));

    connect(kind_, &QComboBox::activated, this, &TablePage::reload);
    connect(&results, &Results::changed, this, &TablePage::reload);
    connect(&results, &Results::markedChanged, this,
            [this] { rows() == Rows::Marked && !picking_ ? reload() : showMarks(); });
    connect(&document, &Document::frameChanged, this, [this] {
      if (rows() == Rows::OfTheFrame) showRows();
    });
    connect(&results.selection(), &CellSelection::changed, this, &TablePage::showSelection);
    connect(model_, &QAbstractItemModel::modelReset, this, &TablePage::showSelection);
    connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &TablePage::pick);
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override { reload(); }

 private:
  enum class Rows { OfTheFrame, Tracks, All, Marked };

  Rows rows() const { return static_cast<Rows>(kind_->currentIndex()); }

  void reload() {
    showRows();
    if (!isVisible()) return;
    view_->resizeColumnsToContents();
    // What a recipe is for stands beside the cell's number.
    QHeaderView* header = view_->horizontalHeader();
    for (int column = 0; column < header->count(); ++column) header->moveSection(header->visualIndex(column), column);
    for (int index = 0, place = 3; index < header->count(); ++index) {
      const Column& column =
          (rows() == Rows::Tracks ? results_.measures()->tracks : results_.measures()->cells).columns[index];
      if (column.usual || column.isTrace) header->moveSection(index, lesser(place++, index));
      header->setSectionHidden(index, column.kind == ColumnKind::Diagnostic && !all_->isChecked());
    }
  }

  void showRows() {
    const auto& measures = results_.measures();
    const auto frame = static_cast<std::size_t>(document_.frame());
    if (!isVisible() || !measures || frame + 1 >= measures->firstRows.size()) {
      if (model_->columnCount({}) > 0) model_->show(nullptr, {});
      return;
    }
    const Table& table = rows() == Rows::Tracks ? measures->tracks : measures->cells;
    const bool ofTheFrame = rows() == Rows::OfTheFrame;
    std::vector<std::size_t> shown(ofTheFrame ? measures->firstRows[frame + 1] - measures->firstRows[frame]
                                              : table.rowCount());
    std::iota(shown.begin(), shown.end(), ofTheFrame ? measures->firstRows[frame] : 0);
    if (rows() == Rows::Marked)
      std::erase_if(shown, [marked = results_.marked()](std::size_t row) { return !marked || !(*marked)[row]; });
    model_->show({measures, &table}, std::move(shown), document_.clock().timeUnit());
    showMarks();
  }

  void showMarks() {
    if (!isVisible()) return;
    std::shared_ptr<const std::vector<bool>> lit = results_.marked();
    const std::ptrdiff_t marked = lit ? std::ranges::count(*lit, true) : 0;
    if (lit && rows() == Rows::Tracks)
      lit = std::make_shared<const std::vector<bool>>(results_.measures()->tracksOf(*lit));
    model_->setLit(lit);
    view_->viewport()->update();
    count_->setText(tr("%L1 rows. ").arg(model_->rowCount({})) +
                    (marked > 0 ? tr("%L1 cells are marked.").arg(marked)
                                : tr("Select several to mark them in the view and the plots.")));
  }

  /// One row selects its cell, and several mark theirs.
  void pick() {
    const QItemSelection selected = view_->selectionModel()->selection();
    if (picking_ || selected.isEmpty()) return;
    const QScopedValueRollback picking(picking_, true);
    const auto measures = results_.measures();
    const Table& table = rows() == Rows::Tracks ? measures->tracks : measures->cells;
    if (selected.size() > 1 || selected.front().height() > 1) {
      std::vector<bool> chosen(table.rowCount());
      for (const QItemSelectionRange& range : selected)
        for (int row = range.top(); row <= range.bottom(); ++row) chosen[model_->tableRow(row)] = true;
      results_.mark(rows() == Rows::Tracks ? measures->cellsOf(chosen) : chosen);
      return;
    }
    const auto valueOf = [&, row = model_->tableRow(selected.front().top())](const char* column) {
      return static_cast<int>(table.at(row, table.indexOf(column)));
    };
    const int frame =
        rows() == Rows::Tracks
            ? (table.has("first_frame") ? clamped(document_.frame(), valueOf("first_frame"), valueOf("last_frame"))
                                        : document_.frame())
            : valueOf("frame");
    results_.selection().select(frame, valueOf("label"));
  }

  void showSelection() {
    if (picking_ || model_->rowCount({}) == 0 || !results_.measures()) return;
    const QScopedValueRollback picking(picking_, true);
    view_->selectionModel()->clear();
    const auto row = rows() == Rows::Tracks ? results_.measures()->trackRowOf(results_.selection().label())
                                            : results_.selection().rowIn(document_.frame());
    if (row && model_->shownRow(*row) >= 0) view_->selectRow(model_->shownRow(*row));
  }

  Document& document_;
  Results& results_;
  QComboBox* kind_ = new QComboBox;
  QLabel* count_ = named(wrappedLabel({}, Tone::Quiet), tr("Row count"));
  QAbstractButton* all_ = checkBox(tr("Diagnostic columns"), [this](bool /*on*/) { reload(); });
  QTableView* view_ = new QTableView;
  RowsModel* model_ = new RowsModel(this);
  bool picking_ = false;
};

}  // namespace

QWidget* makeTablePage(Document& document, Results& results) {
  return new TablePage(document, results);
}

}  // namespace cellreel::ui
