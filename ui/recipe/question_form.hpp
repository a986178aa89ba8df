#pragma once

#include <QFormLayout>

#include "ui/common/widgets.hpp"
#include "ui/state/document.hpp"

namespace cellreel::ui {

/// The built-in recipe that the gallery lists for this one: itself, or its twin without tracks. Null for any other.
const Recipe* listedRecipeFor(const Recipe& recipe);

/// Asks for what the chosen question needs, and the movie does not say.
class QuestionForm : public QWidget {
 public:
  explicit QuestionForm(Document& document);

 private:
  void refresh();
  void rebuild();
  void addTracking(const Recipe& listed);
  void addChannel(const std::string& shows, const std::string& setting);
  void addCalibration(const QString& name, const QString& example, std::optional<double> Calibration::* value);
  void addPattern();

  Document& document_;
  Key built_;
  QWidget* fields_ = nullptr;
  QFormLayout* form_ = nullptr;
  QLabel* complaint_ = wrappedLabel({}, Tone::Error);
  /// Each shows one field's present value.
  std::vector<std::function<void()>> showers_;
};

}  // namespace cellreel::ui
