#pragma once

#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// Outlines the cells that the user clicks, and teaches the recipe's network from the corrections. Both run in the
/// background, and each is one step to undo.
class CellTeaching : public QObject {
  Q_OBJECT

 public:
  CellTeaching(Document& document, LivePreview& preview);

  void addCell(int frame, const std::vector<Point>& stroke, Axis across);
  void teach();
  void cancel();
  bool teaching() const { return task_.running(); }

 signals:
  void teachingChanged();
  void progressed(int percent);
  void told(const QString& message);
  void failed(const QString& message);

 private:
  /// `taught` is the recipe as it was when teaching began.
  void adopt(const Recipe& taught, const Path& model, const std::vector<Edit>& restated);

  Document& document_;
  LivePreview& preview_;
  bool teachesNext_ = false;
  Task outliner_;
  Task task_;
};

}  // namespace cellreel::ui
