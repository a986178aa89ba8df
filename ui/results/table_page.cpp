#include <QComboBox>
#include <QHeaderView>
#include <QTableView>
#include <numeric>

#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/results/results_panel.hpp"

namespace cellreel::ui {
namespace {

/// A run of a table's rows, in a chosen order.
class RowsModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  void show(std::shared_ptr<const Table> table, std::size_t first, std::size_t end) {
    beginResetModel();
    table_ = std::move(table);
    rows_.resize(end - first);
    std::iota(rows_.begin(), rows_.end(), first);
    arrange();
    endResetModel();
  }
  double valueAt(int row, std::string_view column) const { return table_->at(rows_.at(row), table_->indexOf(column)); }

  int rowCount(const QModelIndex& /*parent*/) const override { return static_cast<int>(rows_.size()); }
  int columnCount(const QModelIndex& /*parent*/) const override {
    return table_ ? static_cast<int>(table_->columns.size()) : 0;
  }
  QVariant data(const QModelIndex& index, int role) const override {
    if (role == Qt::TextAlignmentRole) return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    const double value = table_->at(rows_.at(index.row()), index.column());
    return role == Qt::DisplayRole && std::isfinite(value) ? shortNumber(value, 4) : QVariant();
  }
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
    return role == Qt::DisplayRole && orientation == Qt::Horizontal && section < columnCount({})
               ? qt(table_->columns[section])
               : QVariant();
  }
  void sort(int column, Qt::SortOrder order) override {
    beginResetModel();
    std::tie(sortColumn_, sortSign_) = std::pair(column, order == Qt::AscendingOrder ? 1 : -1);
    arrange();
    endResetModel();
  }

 private:
  void arrange() {
    if (sortColumn_ < 0 || sortColumn_ >= columnCount({})) return;
    std::ranges::stable_sort(rows_, {}, [&](std::size_t row) {
      const double value = table_->at(row, sortColumn_);
      return std::isfinite(value) ? sortSign_ * value : HUGE_VAL;
    });
  }

  std::shared_ptr<const Table> table_;
  std::vector<std::size_t> rows_;
  int sortColumn_ = -1;
  int sortSign_ = 1;
};

class TablePage : public QWidget {
 public:
  TablePage(Document& document, Results& results) : document_(document), results_(results) {
    named(kind_, tr("Rows"))->addItems({tr("Cells in this frame"), tr("Tracks")});
    named(view_, tr("Table"))->setModel(model_);
    view_->setSelectionBehavior(QAbstractItemView::SelectRows);
    view_->setSelectionMode(QAbstractItemView::SingleSelection);
    view_->setTabKeyNavigation(false);
    view_->verticalHeader()->hide();
    view_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 4);
    view_->horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    view_->horizontalHeader()->setResizeContentsPrecision(10);
    view_->setSortingEnabled(true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 4, 0, 0);
    layout->addLayout(row({kind_, nullptr}));
    layout->addWidget(view_);

    connect(kind_, &QComboBox::activated, this, &TablePage::reload);
    connect(&results, &Results::changed, this, &TablePage::reload);
    connect(&document, &Document::frameChanged, this, [this] {
      if (isVisible() && !showsTracks()) showRows();
    });
    connect(&results.selection(), &CellSelection::changed, this, &TablePage::markSelection);
    connect(model_, &QAbstractItemModel::modelReset, this, &TablePage::markSelection);
    connect(view_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& index) {
      if (index.isValid() && !marking_) pick(index.row());
    });
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override { reload(); }

 private:
  bool showsTracks() const { return kind_->currentIndex() == 1; }

  void reload() {
    showRows();
    view_->resizeColumnsToContents();
  }

  void showRows() {
    const auto& measures = results_.measures();
    const auto frame = static_cast<std::size_t>(document_.frame());
    if (!measures || frame + 1 >= measures->firstRows.size())
      model_->show(nullptr, 0, 0);
    else if (showsTracks())
      model_->show({measures, &measures->tracks}, 0, measures->tracks.rowCount());
    else
      model_->show({measures, &measures->cells}, measures->firstRows[frame], measures->firstRows[frame + 1]);
  }

  void pick(int row) {
    int frame = document_.frame();
    if (showsTracks())
      frame = static_cast<int>(
          clamped<double>(frame, model_->valueAt(row, "first_frame"), model_->valueAt(row, "last_frame")));
    results_.selection().select(frame, static_cast<u32>(model_->valueAt(row, "label")));
  }

  void markSelection() {
    marking_ = true;
    view_->selectionModel()->clear();
    const bool there = showsTracks() || results_.selection().rowIn(document_.frame());
    for (int row = 0; there && row < model_->rowCount({}); ++row)
      if (model_->valueAt(row, "label") == results_.selection().label()) view_->selectRow(row);
    marking_ = false;
  }

  Document& document_;
  Results& results_;
  QComboBox* kind_ = new QComboBox;
  QTableView* view_ = new QTableView;
  RowsModel* model_ = new RowsModel(this);
  bool marking_ = false;
};

}  // namespace

QWidget* makeTablePage(Document& document, Results& results) {
  return new TablePage(document, results);
}

}  // namespace cellreel::ui
