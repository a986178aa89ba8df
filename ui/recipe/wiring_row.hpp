#pragma once

#include <QAbstractButton>
#include <QComboBox>

#include "ui/state/document.hpp"

namespace cellreel::ui {

/// The ids of the stages that a port of this stage may read.
QStringList idsThatFit(const Recipe& recipe, int stage, const std::string& port);

/// The selected stage's place in the graph: what it reads, and whether it is measured.
class WiringRow : public QWidget {
 public:
  explicit WiringRow(Document& document);

  void refresh();

 private:
  /// The stage gives grey frames, which get columns and no table.
  bool isIntensity() const;
  void setMeasured(bool measured);

  Document& document_;
  QWidget* inputRow_ = new QWidget;
  QComboBox* input_ = new QComboBox;
  QAbstractButton* measured_;
};

}  // namespace cellreel::ui
