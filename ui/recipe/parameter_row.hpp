#pragma once

#include <QLineEdit>
#include <QSlider>

#include "ui/common/widgets.hpp"
#include "ui/recipe/slider_scale.hpp"
#include "ui/state/document.hpp"

namespace cellreel::ui {

class ExpressionEdit;
class ModelPicker;

/// The controls for one parameter, made from its descriptor.
class ParameterRow : public QWidget {
 public:
  ParameterRow(Document& document, std::string stageId, const Parameter& parameter);
  /// `bound` may be null. It has the number that "auto" or a share of a cell came to.
  void refresh(const Stage& stage, const BoundStage* bound, Contrast greys, bool withRare);
  /// Puts a button beside the value.
  void offer(QAction* action);

 private:
  void addNumberControls(QLayout* controls);
  QAbstractButton* browseButton();
  void listWords(const Stage& stage, const BoundStage* bound);
  void set(const Value& value);
  void setTyped(const QString& text);
  QString explain(const Value& value, std::optional<double> number) const;

  Document& document_;
  std::string stageId_;
  const Parameter& parameter_;
  SliderScale scale_;
  Value shown_;
  /// Of the stage's own pixels.
  Calibration calibration_;
  QLabel* note_ = plainLabel({}, Tone::Quiet);
  QLabel* complaint_ = wrappedLabel({}, Tone::Error);
  QAbstractButton* reset_ = nullptr;
  QAbstractButton* flag_ = nullptr;
  QComboBox* words_ = nullptr;
  /// By their titles among the words.
  QMap<QString, QString> columnNames_;
  QSlider* slider_ = nullptr;
  QLineEdit* text_ = nullptr;
  ExpressionEdit* expression_ = nullptr;
  ModelPicker* models_ = nullptr;
  QHBoxLayout* controls_ = row({});
};

}  // namespace cellreel::ui
