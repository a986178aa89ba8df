#pragma once

#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QSpinBox>

#include "core/results/report/report.hpp"
#include "ui/common/widgets.hpp"
#include "ui/state/document.hpp"

namespace cellreel::ui {

/// The controls for how one figure looks, and for what all figures share.
class FigureEditor : public QWidget {
  Q_OBJECT

 public:
  explicit FigureEditor(Document& document);

  /// Lists its groups.
  void offer(const Study& study);
  /// Null for none.
  void showFigure(const Figure* figure);

 signals:
  void panelAdded();

 private:
  struct AxisFields {
    QLineEdit* title = nullptr;
    QLineEdit* low = nullptr;
    QLineEdit* high = nullptr;
    QAbstractButton* logarithmic = nullptr;
    QWidget* scale = nullptr;
  };

  void changeEdit(const std::function<void(FigureEdit&)>& change);
  /// A blank field gives nothing.
  QLineEdit* makeField(const QString& name, const std::function<void(FigureEdit&, std::optional<std::string>)>& set);
  AxisFields addAxis(const QString& letter, AxisEdit FigureEdit::* axis);
  void showAxis(const AxisFields& fields, const Figure::Axis& axis, const AxisEdit& edit, bool isFree);
  void addPanelControls();
  void addGroupControls();
  void takeGroups();

  Document& document_;
  std::string name_;
  QFormLayout* form_ = new QFormLayout(this);
  QLineEdit* title_ = nullptr;
  AxisFields x_;
  AxisFields y_;
  QSpinBox* width_ = numberBox(tr("Figure width"), 0, narrowestFigureMm, widestFigureMm, tr(" mm"));
  QAbstractButton* isPanel_ = nullptr;
  QSpinBox* columns_ = numberBox(tr("Panels in a row"), 2, 1, 4);
  QAbstractButton* takeFrame_ = nullptr;
  QComboBox* cellsAs_ = narrowChoice(tr("Cells as"));
  QComboBox* lengthUnit_ = narrowChoice(tr("Measures in"));
  QComboBox* timeUnit_ = narrowChoice(tr("Time in"));
  QListWidget* groups_ = named(new QListWidget, tr("Groups"));
};

}  // namespace cellreel::ui
