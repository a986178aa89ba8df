#pragma once

#include <QWidget>

#include "ui/state/document.hpp"

namespace cellreel::ui {

/// Asks for the z step, while a volume without one is on view.
QWidget* makeZStepQuestion(Document& document);

}  // namespace cellreel::ui
