#pragma once

#include <QIcon>

namespace cellreel::ui {

/// By its id in `resources/icons.svg`. It takes the colour of the theme's text.
QIcon icon(const QString& name);

}  // namespace cellreel::ui
