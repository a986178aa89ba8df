#include "ui/chain/stage_list.hpp"

#include <QMouseEvent>
#include <QScrollBar>

#include "core/base/text.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

StageList::StageList(Document& document, LivePreview& preview) : document_(document), preview_(preview) {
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
  const ChainProblem problem = findProblem(document_.recipe()).value_or(ChainProblem{maxStages, {}});
  for (int index = 0; index < std::ssize(stages); ++index) {
    const Stage& stage = stages[index];
    const auto bound = preview_.boundStage(stage.id);
    const bool warned = stage.enabled && bound != nullptr && !bound->findings.notices.empty();
    QString text = qt(stage.type->title + (stage.id == stage.type->name ? "" : " (" + stage.id + ")"));
    QColor colour = warned ? theme::warning : theme::text;
    if (!stage.enabled || index > problem.stage) colour = theme::quiet;
    if (index == problem.stage) std::tie(text, colour) = std::pair(text + "\n" + qt(problem.message), theme::error);
    QListWidgetItem* entry = item(index + 1);
    entry->setText(text);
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
