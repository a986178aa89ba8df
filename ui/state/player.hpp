#pragma once

#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// Moves through the range. It asks for a frame only once the last has been painted, so no result goes unseen.
class Player : public QObject {
  Q_OBJECT

 public:
  struct Settings {
    double framesPerSecond = 15;
    bool loop = true;
    /// Fall behind the rate instead of skipping frames.
    bool everyFrame = true;
  };

  Player(Document& document, LivePreview& preview);

  Settings& settings() { return settings_; }
  bool playing() const { return playing_; }
  void setPlaying(bool playing);

 signals:
  void playingChanged();

 private:
  void proceed();

  Document& document_;
  LivePreview& preview_;
  Settings settings_;
  bool playing_ = false;
  Stopwatch clock_;
  double dueMs_ = 0;
  QTimer timer_;
};

}  // namespace cellreel::ui
