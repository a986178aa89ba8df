#include "ui/common/ask_for_path.hpp"

#include <QSettings>

namespace cellreel::ui {

QFileDialog* askForPath(QWidget* parent, PathKind kind, const QString& title, const QString& filter,
                        const QString& suggestion, const std::function<void(const QString&)>& onChosen) {
  auto* dialog = new QFileDialog(parent, title, QSettings().value("folder").toString(), filter);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  if (kind == PathKind::ToOpen) dialog->setFileMode(QFileDialog::ExistingFile);
  if (kind == PathKind::Folder) dialog->setFileMode(QFileDialog::Directory);
  if (kind == PathKind::ToSave) {
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(QFileInfo(suggestion).suffix());
  }
  if (!suggestion.isEmpty()) dialog->selectFile(suggestion);
  QObject::connect(dialog, &QFileDialog::accepted, parent, [dialog, onChosen] {
    const QString path = dialog->selectedFiles().value(0);
    QSettings().setValue("folder", QFileInfo(path).path());
    onChosen(path);
  });
  dialog->open();
  return dialog;
}

}  // namespace cellreel::ui
