#pragma once

#include "ui/common/job_queue.hpp"
#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// Outlines the cells that the user clicks, and teaches the recipe's network from the corrections. Both run in the
/// background, and each is one step to undo.
class Tutor : public QObject {
  Q_OBJECT

 public:
  Tutor(Document& document, LivePreview& preview);

  void addCell(int frame, const std::vector<Point>& stroke);
  void teach();
  void cancel() { job_.cancel(); }
  bool teaching() const { return job_.running(); }

 signals:
  void teachingChanged();
  void progressed(int percent);
  void told(const QString& message);
  void failed(const QString& message);

 private:
  BackgroundJob::Work outliningOf(int frame, const std::vector<Point>& stroke);
  /// `taught` is the recipe as it was when teaching began.
  void adopt(const Recipe& taught, const Path& model, const std::vector<Edit>& lasting);

  Document& document_;
  LivePreview& preview_;
  bool teachesNext_ = false;
  JobQueue outliner_;
  BackgroundJob job_;
};

}  // namespace cellreel::ui
