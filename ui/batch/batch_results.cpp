#include "ui/batch/batch_results.hpp"

#include <QHeaderView>
#include <QTreeWidget>

#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/time_chart.hpp"
#include "ui/common/widgets.hpp"
#include "ui/results/column_choice.hpp"

namespace cellreel::ui {
namespace {

/// Titles without the folder that all of them share.
QStringList shortTitles(const std::vector<BatchQueue::Entry>& entries) {
  QString shared = entries.empty() ? QString() : entries.front().title;
  for (const auto& entry : entries)
    while (!entry.title.startsWith(shared)) shared.chop(1);
  QStringList titles;
  for (const auto& entry : entries) titles << entry.title.mid(shared.lastIndexOf('/') + 1);
  return titles;
}

class BatchResults : public QWidget {
 public:
  explicit BatchResults(BatchQueue& queue) : queue_(queue) {
    list_->setHeaderLabels({tr("Movie and position"), tr("State")});
    list_->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
    list_->setRootIsDecorated(false);
    list_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    QLayout* bottom = row({plainLabel(tr("Plot")), column_, nullptr, chart_->takeSaveRow()});
    setLayout(column({{list_, 2}, {chart_, 3}, bottom}, {.margins = usualMargins}));
    column_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(&queue, &BatchQueue::clearing, list_, &QTreeWidget::clear);
    connect(&queue, &BatchQueue::listed, this, [this] {
      for (const QString& title : shortTitles(queue_.entries()))
        list_->addTopLevelItem(new QTreeWidgetItem({title, tr("waiting")}));
      draw();
    });
    connect(&queue, &BatchQueue::entryChanged, this, &BatchResults::showEntry);
    connect(list_, &QTreeWidget::itemSelectionChanged, this, &BatchResults::draw);
    connect(column_, &QComboBox::currentIndexChanged, this, &BatchResults::draw);
  }

 private:
  void showEntry(int index) {
    const BatchQueue::Entry& entry = queue_.entries()[index];
    const std::array states{tr("running"), tr("done"), tr("up to date"), tr("failed")};
    const QString state = entry.state ? states.at(static_cast<std::size_t>(*entry.state)) : tr("waiting");
    QTreeWidgetItem* item = list_->topLevelItem(index);
    item->setText(1, entry.message.isEmpty() ? state : state + ": " + entry.message);
    item->setToolTip(1, plainTip(item->text(1)));
    item->setData(1, Qt::ForegroundRole, entry.state == PositionState::Failed ? theme::now().error : QVariant());
    if (entry.frames.columns.empty()) return;
    offerColumns(*column_, entry.frames.columns, {}, tellingColumns(entry.frames.columns, queue_.answer()));
    draw();
  }

  void draw() {
    const std::string name = chosenColumn(*column_);
    const bool all = list_->selectedItems().empty();
    Table overlay{{"frame"}, {}};
    std::vector<std::vector<double>> curves;
    std::vector<Clock> clocks;
    std::size_t longest = 0;
    for (int index = 0; index < list_->topLevelItemCount(); ++index) {
      const Table& frames = queue_.entries()[index].frames;
      if (!frames.has(name) || !(all || list_->topLevelItem(index)->isSelected())) continue;
      overlay.columns.emplace_back(list_->topLevelItem(index)->text(0).toStdString());
      clocks.emplace_back(frames.column("time_s"));
      longest = greater(longest, curves.emplace_back(frames.column(name)).size());
    }
    for (std::size_t frame = 0; frame < longest; ++frame) {
      overlay.values.push_back(static_cast<double>(frame));
      for (const auto& curve : curves) overlay.values.push_back(frame < curve.size() ? curve[frame] : NAN);
    }
    chart_->setTable(overlay, clocks);
  }

  BatchQueue& queue_;
  QTreeWidget* list_ = named(new QTreeWidget, tr("Batch states"));
  QComboBox* column_ = named(new QComboBox, tr("Overlaid column"));
  TimeChart* chart_ = new TimeChart(tr("Overlaid curves"));
};

}  // namespace

QWidget* makeBatchResults(BatchQueue& queue) {
  return new BatchResults(queue);
}

}  // namespace cellreel::ui
