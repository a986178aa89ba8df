#pragma once

#include <QFileDialog>
#include <functional>

namespace cellreel::ui {

enum class PathKind { ToOpen, Folder, ToSave };

/// Shows a file dialog without blocking. `suggestion` may be empty, for the folder used last.
QFileDialog* askForPath(QWidget* parent, PathKind kind, const QString& title, const QString& filter,
                        const QString& suggestion, const std::function<void(const QString&)>& onChosen);

}  // namespace cellreel::ui
