#pragma once

#include <QWidget>

#include "ui/batch/batch_queue.hpp"

namespace cellreel::ui {

/// Lists each position with its state, and overlays the curves of those that are selected, or of all.
QWidget* makeBatchResults(BatchQueue& queue);

}  // namespace cellreel::ui
