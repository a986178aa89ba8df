#pragma once

#include "core/jobs/probe/raw_frames.hpp"
#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// Reads the open movie's raw, registered frames in the background.
class RawJob : public QObject {
  Q_OBJECT

 public:
  /// It returns what the interface thread is then to do.
  using Work = std::function<std::function<void()>(RawFrames&)>;

  RawJob(Document& document, LivePreview& preview);

  /// Drops any earlier work, and its result.
  void restart(const Work& work);
  /// Lets running work end and show its result first, so that a drag cannot starve it.
  void follow(const Work& work);
  void cancel();
  /// Stands for the frames that work would now get.
  Key frames() const;

 signals:
  /// Its progress or its failure; empty once it is done.
  void statusChanged(const QString& text);

 private:
  Document& document_;
  LivePreview& preview_;
  u64 round_ = 0;
  LatestRunner runner_;
};

}  // namespace cellreel::ui
