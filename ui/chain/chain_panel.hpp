#pragma once

#include "ui/chain/stage_list.hpp"
#include "ui/common/finder.hpp"

namespace cellreel::ui {

/// The chain and its editor. Its `actions()` belong in the Edit menu.
class ChainPanel : public QWidget {
  Q_OBJECT

 public:
  ChainPanel(Document& document, LivePreview& preview);

  /// Each adds its stage after the selected one.
  std::vector<Findable> stagesToAdd();

 signals:
  void added();

 private:
  void insertAfterSelected(Stage stage);
  void removeSelected();

  Document& document_;
};

}  // namespace cellreel::ui
