#pragma once

#include <QWidget>

namespace cellreel::ui {

/// What an empty window offers: one button for each action.
QWidget* makeWelcome(const QList<QAction*>& openActions, const QList<QAction*>& recentActions,
                     const QList<QAction*>& demoActions);

}  // namespace cellreel::ui
