#pragma once

#include "core/jobs/session/session.hpp"
#include "ui/common/clock.hpp"
#include "ui/common/task.hpp"

namespace cellreel::ui {

/// The window's session. Panels change it and follow its signals, never each other.
class Document : public QObject, public Session {
  Q_OBJECT

 public:
  Document() { connect(&opener_, &Task::failed, this, &Document::failOpening); }

  const Clock& clock() const { return clock_; }
  /// Opens the movie again with a typed value, or for a blank with the file's. Returns what is wrong with the text.
  QString calibrate(std::optional<double> Calibration::* value, const QString& text);

  /// While it is true, notices are about the movie that has just opened.
  bool isAdoptingMovie() const { return isAdopting_; }

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): Qt connects only to the members of a QObject.
  void setFrame(int frame) { Session::setFrame(frame); }
  void setFollowing(bool following) { Session::setFollowing(following); }
  void openPosition(int position) { Session::openPosition(position); }
  void beginGesture() { Session::beginGesture(); }
  void endGesture() { Session::endGesture(); }
  void undo() { Session::undo(); }
  void redo() { Session::redo(); }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 signals:
  void movieChanged();
  void movieGrew();
  void followingChanged();
  void recipeChanged();
  void viewChanged();
  void frameChanged();
  void figuresChanged();
  void statusChanged();
  void failed(const QString& message);
  void noticed(const QString& message);

 private:
  void tell(Change change) override;
  void notice(const std::string& message) override { emit noticed(QString::fromStdString(message)); }
  void startOpening(const MovieChoice& movie) override;
  void failOpening(const QString& message);

  bool isAdopting_ = false;
  Clock clock_;
  Task opener_;
};

}  // namespace cellreel::ui
