#include "ui/recipe/stage_list.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include "core/base/text.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"

namespace cellreel::ui {

namespace {

/// The CPU's time and then the GPU's, as texts.
constexpr int timesRole = Qt::UserRole;

/// Draws a row's times in columns at its right.
class TimesDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    const QStringList times = index.data(timesRole).toStringList();
    painter->save();
    for (int column = 0; column < times.size(); ++column) {
      const QColor own = column == 0 ? theme::now().cpu : theme::now().gpu;
      painter->setPen(option.state.testFlag(QStyle::State_Selected) ? QColor(Qt::white) : own);
      const int right = 4 + static_cast<int>(times.size() - 1 - column) * columnWidth(option);
      painter->drawText(option.rect.adjusted(0, 0, -right, 0), Qt::AlignRight | Qt::AlignVCenter, times[column]);
    }
    painter->restore();
  }

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    const auto columns = static_cast<int>(index.data(timesRole).toStringList().size());
    constexpr int tickRoom = 30;
    const int room =
        qobject_cast<const QListWidget*>(parent())->viewport()->width() - tickRoom - columns * columnWidth(*option);
    if (columns > 0) option->text = option->fontMetrics.elidedText(option->text, Qt::ElideMiddle, room);
  }

 private:
  static int columnWidth(const QStyleOptionViewItem& option) {
    return option.fontMetrics.horizontalAdvance("0.088") + 6;
  }
};

}  // namespace

StageList::StageList(Document& document, LivePreview& preview) : document_(document), preview_(preview) {
  setItemDelegate(new TimesDelegate(this));
  setAccessibleName(tr("Stages"));
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollMode(ScrollPerPixel);
  setWordWrap(true);
  setSpacing(1);
  connect(this, &QListWidget::currentRowChanged, this, [this](int row) {
    if (!refreshing_ && row >= 0) document_.selectStage(row - 1);
  });
  connect(this, &QListWidget::itemChanged, this, [this](QListWidgetItem* changed) {
    if (!refreshing_)
      document_.edit([&](Recipe& recipe) {
        recipe.stages.at(QListWidget::row(changed) - 1).enabled = changed->checkState() == Qt::Checked;
      });
  });
  connect(verticalScrollBar(), &QScrollBar::valueChanged, lines_, qOverload<>(&QWidget::update));
  connect(&document, &Document::recipeChanged, this, &StageList::refresh);
  connect(&document, &Document::viewChanged, this, &StageList::refresh);
  connect(&preview, &LivePreview::ticked, this, &StageList::refresh);
  refresh();
}

void StageList::refresh() {
  refreshing_ = true;
  const std::vector<Stage>& stages = document_.recipe().stages;
  while (count() > std::ssize(stages) + 1) delete takeItem(count() - 1);
  while (count() < std::ssize(stages) + 1) addItem(tr("Source"));
  const bool hasGpu = preview_.gpu() != nullptr;
  const auto setTimes = [&](int row, const QString& cpu, const QString& gpu) {
    item(row)->setData(timesRole, hasGpu ? QStringList{cpu, gpu} : QStringList{cpu});
  };
  setTimes(0, stages.empty() ? "" : tr("ms: CPU"), stages.empty() ? "" : tr("GPU"));
  const RecipeProblem problem = findProblem(document_.recipe()).value_or(RecipeProblem{maxStages, {}});
  for (int index = 0; index < std::ssize(stages); ++index) {
    const Stage& stage = stages[index];
    const auto bound = preview_.notes().boundStage(stage.id);
    const bool warned = stage.enabled && bound != nullptr && !bound->findings.notices.empty();
    QString text = qt(stage.type->title + (stage.id == stage.type->name ? "" : " (" + stage.id + ")"));
    QColor colour = warned ? theme::now().warning : theme::now().text;
    if (!stage.enabled || index > problem.stage) colour = theme::now().quiet;
    if (index == problem.stage)
      std::tie(text, colour) = std::pair(text + "\n" + qt(problem.message), theme::now().error);
    QListWidgetItem* entry = item(index + 1);
    entry->setText(text);
    const auto timeOn = [&](BackendKind backend) {
      const auto ms = stage.enabled && index < problem.stage ? preview_.speed().msOf(stage.id, backend) : std::nullopt;
      return ms ? shortNumber(std::round(100 * *ms) / 100, 2) : QString();
    };
    if (index == problem.stage)
      entry->setData(timesRole, {});
    else
      setTimes(index + 1, timeOn(BackendKind::Cpu), timeOn(BackendKind::Gpu));
    entry->setForeground(colour);
    entry->setCheckState(stage.enabled ? Qt::Checked : Qt::Unchecked);
    entry->setToolTip(plainTip(qt(warned ? joined(bound->findings.notices, " ") : stage.type->help)));
  }
  if (currentRow() != document_.selectedStage() + 1) setCurrentRow(document_.selectedStage() + 1);
  // As tall as its stages, so that their parameters get the rest of the panel.
  int rowsHeight = 2 * frameWidth() + 4;
  for (int index = 0; index < count(); ++index) rowsHeight += sizeHintForRow(index) + 2 * spacing();
  setFixedHeight(clamped(rowsHeight, 90, greater(90, window()->height() * 2 / 5)));
  const int linesWidth = lines_->follow(document_.recipe());
  if (viewportMargins().left() != linesWidth) setViewportMargins(linesWidth, 0, 0, 0);
  lines_->setGeometry(frameWidth(), frameWidth(), linesWidth, height() - 2 * frameWidth());
  refreshing_ = false;
}

void StageList::moveSelected(int to) {
  const int from = document_.selectedStage();
  if (from < 0 || to < 0 || to == from || to >= std::ssize(document_.recipe().stages)) return;
  document_.selectStage(from);  // by id, so that the selection follows
  document_.edit([&](Recipe& recipe) {
    const Stage moved = recipe.stages[from];
    recipe.stages.erase(recipe.stages.begin() + from);
    recipe.stages.insert(recipe.stages.begin() + to, moved);
  });
}

void StageList::mousePressEvent(QMouseEvent* event) {
  QListWidget::mousePressEvent(event);
  document_.beginGesture();
}

void StageList::mouseMoveEvent(QMouseEvent* event) {
  if (!event->buttons().testFlag(Qt::LeftButton)) return;
  // Rows change height as problems come and go, so a move must reach the middle half of a row.
  const QModelIndex under = indexAt(event->position().toPoint());
  const QRect area = visualRect(under);
  if (under.isValid() && std::abs(event->position().y() - area.center().y()) <= area.height() / 3.0)
    moveSelected(greater(0, under.row() - 1));
}

void StageList::mouseReleaseEvent(QMouseEvent* event) {
  document_.endGesture();
  QListWidget::mouseReleaseEvent(event);
}

}  // namespace cellreel::ui
