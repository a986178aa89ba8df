#pragma once

#include <QLineEdit>

#include "core/results/report/study.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

/// The controls for what a report compares.
class ReportChoices : public QWidget {
  Q_OBJECT

 public:
  ReportChoices();

  ReportOptions options() const;
  /// Lists its groups and columns.
  void offer(const Study& study);

 signals:
  void changed();

 private:
  QComboBox* control_ = narrowChoice(tr("Control"));
  QComboBox* positive_ = narrowChoice(tr("Positive control"));
  QComboBox* measure_ = narrowChoice(tr("Measure"));
  QComboBox* normalisation_ = narrowChoice(tr("Normalise"));
  QSpinBox* direction_ = numberBox(tr("Forward direction"), 0, -180, 360, "°");
  QLineEdit* families_ = named(new QLineEdit, tr("Families"));
};

}  // namespace cellreel::ui
