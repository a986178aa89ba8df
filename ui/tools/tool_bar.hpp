#pragma once

#include <QLabel>

#include "ui/state/tutor.hpp"
#include "ui/tools/markup_tool.hpp"

namespace cellreel::ui {

/// The row above the view: the tool in hand, what it expects, and the way to the results. Its actions fill a menu.
class ToolBar : public QWidget {
 public:
  /// `showResults` is the checkable action of their panel.
  ToolBar(Document& document, Results& results, Tutor& tutor, MovieView& view, QAction* showResults);

 private:
  QAction* addTeachAction(Document& document, Tutor& tutor);
  void stepThroughDoubts(int direction);

  Results& results_;
  QAction* showResults_;
  QLabel* hint_;
  /// A step that waits for the measures.
  int waitingStep_ = 0;
};

}  // namespace cellreel::ui
