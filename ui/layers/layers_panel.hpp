#pragma once

#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// The two parts below. Its `actions()` belong in the View menu.
QWidget* makeLayersPanel(Document& document, LivePreview& preview);

/// Each channel's eye, colour and contrast.
QWidget* makeChannelLayers(Document& document, LivePreview& preview);
/// The same for the masks and labels on view, which a measure may colour.
QWidget* makeCellLayers(Document& document, LivePreview& preview);

}  // namespace cellreel::ui
