#pragma once

#include "ui/chain/stage_list.hpp"

namespace cellreel::ui {

/// The chain and its editor. Its `actions()` belong in the Edit menu.
class ChainPanel : public QWidget {
 public:
  ChainPanel(Document& document, LivePreview& preview);

 private:
  void insertAfterSelected(Stage stage);
  void removeSelected();

  Document& document_;
};

}  // namespace cellreel::ui
