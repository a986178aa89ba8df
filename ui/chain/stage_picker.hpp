#pragma once

#include <QWidget>
#include <functional>

#include "core/stages/stage_type.hpp"

namespace cellreel::ui {

/// Pops up a searchable list of the stage types below `anchor`.
void pickStage(QWidget* anchor, const std::function<void(const StageType&)>& onPicked);

}  // namespace cellreel::ui
