#pragma once

#include <QDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

#include "ui/common/widgets.hpp"
#include "ui/export/exporter.hpp"

namespace cellreel::ui {

/// What to export, which frames, and in which format.
class ExportDialog : public QDialog {
 public:
  ExportDialog(QWidget* parent, Document& document, LivePreview& preview, Exporter& exporter, double framesPerSecond);

 private:
  void listContents();
  ExportKind kind() const;
  bool allPlanes() const;
  int stageCount() const;
  /// What was typed, as a full path that ends as the format does.
  QString path() const;
  /// Empty if no tables are written.
  QString tablePath() const;
  ExportJob job() const;
  void listFormats();
  void followTypedName();
  void check();
  void copyCommand();

  Document& document_;
  LivePreview& preview_;
  QFormLayout* form_ = new QFormLayout;
  QComboBox* what_ = new QComboBox;
  QWidget* frames_ = new QWidget;
  QSpinBox* first_ = new QSpinBox;
  QSpinBox* last_ = new QSpinBox;
  QSpinBox* rate_ = new QSpinBox;
  QComboBox* format_ = new QComboBox;
  QLineEdit* file_ = new QLineEdit;
  bool nameChosen_ = false;
  QLabel* note_ = wrappedLabel({}, Tone::Warning);
  QAbstractButton* copy_ = textButton(tr("Copy as command"), [this] { copyCommand(); });
  QPushButton* export_ = new QPushButton;
};

}  // namespace cellreel::ui
