#pragma once

#include "ui/common/widgets.hpp"
#include "ui/state/workspace.hpp"
#include "ui/tools/toolbox.hpp"
#include "ui/view/views.hpp"

namespace cellreel::ui {

/// The tools' actions, and the row above the view that says what the one in hand expects.
class ToolRow : public QWidget {
 public:
  /// `showResults` is the checkable action of their panel, and `dragSize` that of the `SizeTool`.
  ToolRow(Workspace& workspace, const Views& views, QAction* showResults, QAction* dragSize);

  /// Each has separators. Those with an icon belong on the toolbar too.
  const QList<QAction*>& measuring() const { return measuring_; }
  const QList<QAction*>& correcting() const { return correcting_; }
  /// Some of those for correcting.
  const QList<QAction*>& teaching() const { return teaching_; }

 private:
  void addTools();
  QAction* separator();
  QAction* addTeachAction();
  void addFrameActions();
  void addDoubtActions();
  void stepThroughDoubts(int direction);
  void showHint(const QString& text, bool ofADoubt = false);
  void showDoubt();

  Workspace& workspace_;
  Document& document_;
  MovieView& view_;
  QAction* showResults_;
  Toolbox* toolbox_ = new Toolbox(this);
  QLabel* hint_ = named(plainLabel(), tr("Hint"));
  QList<QAction*> measuring_;
  QList<QAction*> correcting_;
  QList<QAction*> teaching_;
  std::map<Tool, QAction*> tools_;
  /// A step that waits for the measures.
  int waitingStep_ = 0;
  bool hintsAtADoubt_ = false;
};

}  // namespace cellreel::ui
