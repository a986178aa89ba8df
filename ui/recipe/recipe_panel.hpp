#pragma once

#include "ui/common/finder.hpp"
#include "ui/recipe/stage_list.hpp"

namespace cellreel::ui {

/// The recipe and its editor. Its `actions()` belong in the Edit menu.
class RecipePanel : public QWidget {
  Q_OBJECT

 public:
  RecipePanel(Document& document, LivePreview& preview);

  /// Each adds its stage after the selected one.
  std::vector<Findable> stagesToAdd();
  /// It is checked while a drag in the view is to set the selected stage's diameter.
  QAction* dragSize() const { return dragSize_; }

 signals:
  void added();

 private:
  void insertAfterSelected(Stage stage);
  void removeSelected();

  Document& document_;
  QAction* dragSize_;
};

}  // namespace cellreel::ui
