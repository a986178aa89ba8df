#pragma once

#include <QWidget>

#include "ui/common/finder.hpp"

namespace cellreel::ui {

/// Opens a page of the manual, such as "growth.md".
void showManual(QWidget& window, const QString& page);
/// One entry for each section of the manual.
std::vector<Findable> manualSections(QWidget& window);

}  // namespace cellreel::ui
