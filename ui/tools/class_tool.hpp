#pragma once

#include <QComboBox>

#include "ui/state/workspace.hpp"
#include "ui/tools/view_tool.hpp"

namespace cellreel::ui {

/// Turns strokes and clicks into examples of a class. It shows those of this frame, and the least certain cell.
class ClassTool : public ViewTool {
 public:
  /// It keeps `choice` filled with the classes, and takes the one that is typed there.
  ClassTool(Workspace& workspace, Toolbox& toolbox, PictureView& view, QComboBox& choice);

  /// Asks for another name for the chosen class.
  void askToRename();

 protected:
  bool press(const QMouseEvent& event) override;
  void drag(const QMouseEvent& event) override { stroke_.push_back(placeOf(event)); }
  void release(const QMouseEvent& event) override;
  void reset() override { stroke_.clear(); }
  void paint(QPainter& painter, int frame) const override;

 private:
  /// Selecting a stage that classifies takes the tool in hand.
  void followSelection();
  void listClasses();
  bool marksCells() const;
  void paintExamples(QPainter& painter, const Classifier& classifier, int frame) const;
  void paintLeastCertain(QPainter& painter) const;

  ClassTeaching& teaching_;
  LivePreview& preview_;
  QComboBox& choice_;
  std::vector<std::string> listed_;
  std::string selectedPupil_;
  int movieNumber_ = 0;
  std::vector<Point> stroke_;
};

}  // namespace cellreel::ui
