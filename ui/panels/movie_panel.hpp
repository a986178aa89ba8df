#pragma once

#include <QFormLayout>
#include <QLineEdit>

#include "ui/common/widgets.hpp"
#include "ui/state/document.hpp"

namespace cellreel::ui {

/// Which channel the recipe sees, and corrections to what the file says.
class MoviePanel : public QWidget {
 public:
  explicit MoviePanel(Document& document);

  QWidget& zStepField() const { return *zStep_; }

 private:
  template <class Widget>
  Widget* addField(const QString& name, Widget* widget);
  QSpinBox* addCount(const QString& name, const std::function<void(MovieOptions&, int)>& set);
  QLineEdit* addCalibration(const QString& name, std::optional<double> Calibration::* value);
  void reopen(const std::function<void(MovieOptions&)>& change);
  void showMovie();
  void showSelection();

  Document& document_;
  QFormLayout* form_ = new QFormLayout(this);
  QLabel* summary_ = wrappedLabel({}, Tone::Quiet);
  QLabel* complaint_ = wrappedLabel({}, Tone::Error);
  QComboBox* channel_ = nullptr;
  QLineEdit* pixelSize_ = nullptr;
  QLineEdit* zStep_ = nullptr;
  QLineEdit* pattern_ = nullptr;
  QLineEdit* interval_ = nullptr;
  QComboBox* slicesAs_ = nullptr;
  QSpinBox* stackChannels_ = nullptr;
  QSpinBox* stackSlices_ = nullptr;
};

}  // namespace cellreel::ui
