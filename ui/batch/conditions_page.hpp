#pragma once

#include <QLineEdit>
#include <QTableView>

#include "ui/batch/conditions_model.hpp"
#include "ui/common/plate_map.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

/// Conditions are painted on a map of the wells or movies, typed into their table, or pasted.
class ConditionsPage : public QWidget {
 public:
  explicit ConditionsPage(ConditionsModel& model);

  /// Shows any error.
  void attempt(const std::function<void()>& work);

 private:
  QLayout* makeButtons();
  void makeMap();
  void showConditions();
  void paintRows(const QList<int>& rows);
  void pasteCells();

  ConditionsModel& model_;
  QLineEdit* condition_ = new QLineEdit;
  QLineEdit* dose_ = new QLineEdit;
  QLineEdit* replicate_ = new QLineEdit;
  QVBoxLayout* layout_ = new QVBoxLayout(this);
  QHBoxLayout* mapAndTable_ = row({});
  PlateMap* map_ = nullptr;
  QTableView* table_ = new QTableView;
  QLabel* state_ = wrappedLabel();
};

}  // namespace cellreel::ui
