#pragma once

#include "core/stages/outside_program.hpp"
#include "ui/common/widgets.hpp"
#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// For a selected stage whose work a program of the user's does: where that is, the consent to its model file, and the
/// way to the fast network.
class OutsideProgramRow : public QWidget {
 public:
  OutsideProgramRow(Document& document, LivePreview& preview);

 private:
  /// Null unless such a stage is selected.
  const Stage* stage() const;
  /// Empty unless that stage names a file.
  Path modelFile() const;
  void refresh();
  void start(const QString& activity, const Task::Work& work);
  void say(const QString& text, Tone tone);
  /// After a change to the user's settings.
  void tryAgain(const QString& news);
  void choose(const OutsideProgram& program, const Path& installation);
  void askForTrust(const OutsideProgram& program, const Path& model, const std::string& digest);
  void teach();

  Document& document_;
  LivePreview& preview_;
  QLabel* installation_ = wrappedLabel({}, Tone::Quiet);
  QAbstractButton* choose_ = nullptr;
  QAbstractButton* trust_ = nullptr;
  QAbstractButton* teach_ = nullptr;
  QAbstractButton* cancel_ = nullptr;
  QLabel* status_ = named(wrappedLabel(), tr("Program status"));
  /// The id of the stage that the status is about.
  std::string statusOf_;
  Task task_;
};

}  // namespace cellreel::ui
