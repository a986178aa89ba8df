#pragma once

#include "core/jobs/teach/class_teaching.hpp"
#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// Teaches a stage that classifies, in the background. Each mark gives a new model, and is one step to undo.
class ClassTeaching : public QObject {
  Q_OBJECT

 public:
  ClassTeaching(Document& document, LivePreview& preview);

  /// The selected stage if it classifies, or else the last that does; null without one.
  const Stage* pupil() const;
  /// Its model, or null.
  std::shared_ptr<const Classifier> classifier() const;
  void teach(const ClassMark& mark);
  /// Its examples stay. Throws an InputError for a name that cannot be used.
  void rename(int ofClass, const std::string& name);
  bool teaching() const { return lessons_.running(); }

 signals:
  void failed(const QString& message);

 private:
  /// `taught` is the stage as it was when the mark's turn came.
  void adopt(const Stage& taught, const Path& model);

  Document& document_;
  LivePreview& preview_;
  Task lessons_;
};

}  // namespace cellreel::ui
