#pragma once

#include "ui/common/widgets.hpp"
#include "ui/state/inspector.hpp"
#include "ui/state/player.hpp"
#include "ui/timeline/frame_bar.hpp"

namespace cellreel::ui {

/// Scrubbing, playback and the range. Its `actions()` are the Go menu.
class Timeline : public QWidget {
 public:
  Timeline(Document& document, LivePreview& preview, Player& player, Inspector& inspector);

 private:
  QAction* command(const QString& text, const QKeySequence& key, const std::function<void()>& run);
  QLayout* makePlaybackRow();
  void showFrame(int frame);
  void showRange();

  Document& document_;
  LivePreview& preview_;
  Player& player_;
  FrameBar* bar_ = new FrameBar;
  QLabel* position_ = named(plainLabel(), tr("Frame"));
  QLabel* time_ = named(plainLabel(), tr("Time"));
  QLabel* range_ = plainLabel({}, Tone::Quiet);
  QAction* wholeMovie_ = nullptr;
};

}  // namespace cellreel::ui
