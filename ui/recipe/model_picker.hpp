#pragma once

#include "core/jobs/teach/taught_models.hpp"
#include "ui/common/task.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

/// Offers the built-in models and the taught ones by name, and shows the cells that each learned from.
class ModelPicker : public QWidget {
 public:
  /// `choose` gets a built-in name or a path. `browse` is the button for a file from elsewhere.
  ModelPicker(const QString& name, QWidget* browse, std::function<void(const std::string&)> choose);
  /// `identity` changes when the file in use does.
  void refresh(const std::string& chosen, const std::string& identity);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void list();
  void offer();
  void askForName();
  void rename(const std::string& name);
  /// Null for a built-in one, and for a file that is no model.
  const ListedModel* chosenModel() const;

  std::function<void(const std::string&)> choose_;
  std::string chosen_;
  std::string identity_;
  std::vector<ListedModel> models_;
  QComboBox* choices_;
  QLabel* picture_ = named(new QLabel, tr("Cells that the model learned from"));
  QAbstractButton* rename_ = textButton(tr("Rename…"), [this] { askForName(); });
  QLabel* complaint_ = named(wrappedLabel({}, Tone::Error), tr("Problem with the name"));
  Task lister_;
  Task renamer_;
};

}  // namespace cellreel::ui
