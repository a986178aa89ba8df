#pragma once

#include <deque>

#include "core/jobs/teach/class_teaching.hpp"
#include "ui/common/background_job.hpp"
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
  bool teaching() const { return !waiting_.empty(); }

 signals:
  void failed(const QString& message);

 private:
  void teachNext();

  Document& document_;
  LivePreview& preview_;
  /// With their stages' ids. The first is being taught.
  std::deque<std::pair<std::string, ClassMark>> waiting_;
  BackgroundJob job_;
};

}  // namespace cellreel::ui
