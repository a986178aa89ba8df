#pragma once

#include <QStatusBar>

#include "ui/export/exporter.hpp"

namespace cellreel::ui {

/// The pixel under the cursor, work in progress, the recipe's times, the zoom, and the path by which frames reach the
/// screen.
QStatusBar* makeStatusBar(Document& document, LivePreview& preview, const Views& views, Exporter& exporter);

}  // namespace cellreel::ui
