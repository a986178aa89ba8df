#include "ui/state/player.hpp"

#include <cmath>

namespace cellreel::ui {

Player::Player(Document& document, LivePreview& preview) : document_(document), preview_(preview) {
  timer_.setSingleShot(true);
  timer_.setTimerType(Qt::PreciseTimer);
  connect(&timer_, &QTimer::timeout, this, &Player::proceed);
  connect(&preview, &LivePreview::painted, this, &Player::proceed);
  connect(&preview, &LivePreview::silenced, this, [this] { setPlaying(false); });
  connect(&preview, &LivePreview::failed, this, [this] { setPlaying(false); });
  connect(&document, &Document::movieChanged, this, [this] { setPlaying(false); });
}

void Player::setPlaying(bool playing) {
  const FrameRange range = document_.range();
  playing_ = playing && range.count() > 1;
  preview_.setPlaying(playing_);
  dueMs_ = clock_.elapsedMs();
  if (playing_ && (document_.frame() >= range.last || document_.frame() < range.first)) {
    document_.setFrame(range.first);
    dueMs_ += 1000 / settings_.framesPerSecond;
  }
  emit playingChanged();
}

void Player::proceed() {
  const Picture* picture = preview_.picture();
  if (!playing_ || picture == nullptr || !picture->complete || picture->frame != document_.frame()) return;
  const double periodMs = 1000 / settings_.framesPerSecond;
  const double lateMs = clock_.elapsedMs() - dueMs_;
  if (lateMs < 0) {
    timer_.start(static_cast<int>(std::ceil(-lateMs)));
    return;
  }
  timer_.stop();
  const int steps = settings_.everyFrame ? 1 : 1 + static_cast<int>(lateMs / periodMs);
  dueMs_ += settings_.everyFrame ? greater(periodMs, lateMs) : steps * periodMs;
  const FrameRange range = document_.range();
  const int next = greater(range.first, document_.frame() + steps);
  const bool ends = range.count() < 2 || (!settings_.loop && next >= range.last);
  const int frame = ends ? range.last : range.first + (next - range.first) % range.count();
  // A skip of exactly one loop paints nothing new.
  if (frame == document_.frame()) timer_.start(0);
  document_.setFrame(frame);
  if (ends) setPlaying(false);
}

}  // namespace cellreel::ui
