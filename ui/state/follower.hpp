#pragma once

#include "core/jobs/follow/following.hpp"
#include "ui/state/inspector.hpp"
#include "ui/state/results.hpp"

namespace cellreel::ui {

/// While the document follows a recording, it brings the new frames to the view, the plots and the timeline's warnings.
class Follower : public QObject {
  Q_OBJECT

 public:
  Follower(Document& document, LivePreview& preview, Results& results, Inspector& inspector);

 signals:
  void warned(const QString& message);
  void failed(const QString& message);

 private:
  void restart();
  void follow(const FollowRequest& request, const Task::Run& run);
  void showNews();

  Document& document_;
  LivePreview& preview_;
  Results& results_;
  Inspector& inspector_;
  Recipe recipe_;
  /// It waits until the view has drawn the frames before, which would otherwise never be finished.
  std::shared_ptr<const LiveFindings> news_;
  std::shared_ptr<const Movie> shown_;
  int framesWarnedOf_ = 0;
  Task task_;
};

}  // namespace cellreel::ui
