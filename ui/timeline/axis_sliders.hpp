#pragma once

#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// Sliders for z and position, each only where the movie has that axis. Their actions are added to `commands`.
QWidget* makeAxisSliders(QWidget& commands, Document& document, LivePreview& preview);

}  // namespace cellreel::ui
