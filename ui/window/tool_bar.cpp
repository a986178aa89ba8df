#include "ui/window/tool_bar.hpp"

#include <QActionGroup>
#include <QLayout>
#include <QToolButton>

#include "ui/common/widgets.hpp"

namespace cellreel::ui {

ToolBar::ToolBar(const QList<QAction*>& before, const std::vector<Mode>& modes, const QList<QAction*>& after)
    : QToolBar(tr("Tools")) {
  setObjectName("Tools");
  setMovable(false);
  setIconSize({18, 18});
  toggleViewAction()->setVisible(false);
  layout()->setSpacing(0);
  for (QAction* action : before) insert(nullptr, action);
  addSeparator();
  auto* group = new QActionGroup(this);
  for (const auto& [title, tools] : modes) {
    QAction* mode = group->addAction(title);
    mode->setCheckable(true);
    insert(nullptr, mode);
    named(widgetForAction(mode), tr("Mode: %1").arg(title))->setFont(font());
    connect(mode, &QAction::toggled, this, [this, own = tools](bool on) {
      if (on) showTools(own);
    });
    connect(mode, &QAction::triggered, tools.front(), &QAction::trigger);
    connect(tools.front(), &QAction::enabledChanged, mode, &QAction::setEnabled);
    mode->setEnabled(tools.front()->isEnabled());
    // A tool that is taken by its key brings its mode along.
    for (QAction* tool : tools) {
      const auto bringAlong = [this, mode, tool] {
        if (!shownTools_.contains(tool)) mode->setChecked(true);
      };
      if (!tool->isCheckable())
        connect(tool, &QAction::triggered, mode, bringAlong);
      else if (tool->actionGroup() != nullptr)
        connect(tool, &QAction::toggled, mode, [bringAlong](bool on) {
          if (on) bringAlong();
        });
    }
  }
  addSeparator();
  auto* gap = new QWidget;
  gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  endOfTools_ = addWidget(gap);
  for (QAction* action : after) insert(nullptr, action);
  group->actions().front()->setChecked(true);
}

void ToolBar::insert(QAction* next, QAction* action) {
  insertAction(next, action);
  QWidget* button = named(widgetForAction(action), plainTitle(action));
  connect(action, &QAction::changed, button, [=] {
    if (action->actionGroup() == nullptr) button->setAccessibleName(plainTitle(action));
  });
  button->setFocusPolicy(Qt::TabFocus);
  QFont small = font();
  small.setPointSizeF(0.85 * small.pointSizeF());
  button->setFont(small);
}

void ToolBar::showTools(const QList<QAction*>& tools) {
  for (QAction* tool : std::exchange(shownTools_, tools)) removeAction(tool);
  for (QAction* tool : tools) insert(endOfTools_, tool);
}

void ToolBar::resizeEvent(QResizeEvent* event) {
  QToolBar::resizeEvent(event);
  // The mode with the most tools needs about so many letters.
  constexpr int lettersOfAllLabels = 185;
  setToolButtonStyle(width() > lettersOfAllLabels * fontMetrics().averageCharWidth() ? Qt::ToolButtonTextUnderIcon
                                                                                     : Qt::ToolButtonIconOnly);
}

}  // namespace cellreel::ui
