#pragma once

#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// Shows each position's picture of the frame on view, and opens the one that is clicked.
void showPlateDialog(QWidget& window, Document& document, LivePreview& preview);

}  // namespace cellreel::ui
