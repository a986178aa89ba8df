#pragma once

#include <QFormLayout>
#include <QLineEdit>

#include "core/results/report/study.hpp"
#include "ui/common/widgets.hpp"
#include "ui/state/document.hpp"

namespace cellreel::ui {

/// The controls for what a report compares.
class ReportChoices : public QWidget {
 public:
  explicit ReportChoices(Document& document);

  /// Lists its groups and columns.
  void offer(const Study& study);

 private:
  void take();

  Document& document_;
  QFormLayout* form_ = new QFormLayout(this);
  QAbstractButton* paired_ = checkBox(tr("Pair replicates of one name"), [this](bool /*on*/) { take(); });
  QComboBox* control_ = narrowChoice(tr("Control"));
  QComboBox* positive_ = narrowChoice(tr("Positive control"));
  QComboBox* measure_ = narrowChoice(tr("Measure"));
  QComboBox* normalisation_ = narrowChoice(tr("Normalise"));
  QSpinBox* direction_ = numberBox(tr("Forward direction"), 0, -180, 360, "°");
  QLineEdit* families_ = named(new QLineEdit, tr("Families"));
};

}  // namespace cellreel::ui
