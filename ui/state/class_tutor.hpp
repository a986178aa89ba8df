#pragma once

#include "core/jobs/teach/class_teaching.hpp"
#include "ui/common/job_queue.hpp"
#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// Teaches a stage that classifies, in the background. Each mark gives a new model, and is one step to undo.
class ClassTutor : public QObject {
  Q_OBJECT

 public:
  ClassTutor(Document& document, LivePreview& preview);

  /// The selected stage if it classifies, or else the last that does; null without one.
  const Stage* pupil() const;
  /// Its model, or null.
  std::shared_ptr<const Classifier> classifier() const;
  void teach(const ClassMark& mark);
  bool teaching() const { return lessons_.busy(); }

 signals:
  void failed(const QString& message);

 private:
  BackgroundJob::Work lessonOf(const std::string& id, const ClassMark& mark);

  Document& document_;
  LivePreview& preview_;
  JobQueue lessons_;
};

}  // namespace cellreel::ui
