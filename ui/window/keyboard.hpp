#pragma once

#include <QMenuBar>

namespace cellreel::ui {

/// Space, the arrows, Home and End steer the movie, except in a control that was reached with Tab.
void leaveKeysToTabbedControls(QWidget& window);

/// Lists every shortcut of the menus, and what the mouse does.
void showShortcuts(QMenuBar& menus);

}  // namespace cellreel::ui
