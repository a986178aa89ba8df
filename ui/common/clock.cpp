#include "ui/common/clock.hpp"

#include <QObject>

#include "ui/common/qt_text.hpp"

namespace cellreel::ui {
namespace {

std::vector<double> timesOfFrames(const MovieInfo& movie) {
  std::vector<double> times(movie.frames);
  for (int frame = 0; frame < movie.frames; ++frame) times[frame] = movie.timeOf(frame).value_or(NAN);
  return times;
}

}  // namespace

Clock::Clock(const MovieInfo& movie) : Clock(timesOfFrames(movie)) {}

Clock::Clock(std::vector<double> timesS) {
  if (timesS.empty() || !std::isfinite(timesS.front())) return;
  unit_ = TimeUnit::suiting(timesS.back());
  timesS_ = std::make_shared<const std::vector<double>>(std::move(timesS));
}

QString Clock::axisTitle() const {
  return timed() ? QObject::tr("time, %1").arg(unit()) : QObject::tr("frame");
}

double Clock::at(int frame) const {
  return timed() ? timesS_->at(clamped(frame, 0, static_cast<int>(timesS_->size()) - 1)) / unit_.seconds : frame;
}

int Clock::frameNearest(double time) const {
  if (!timed()) return static_cast<int>(std::lround(time));
  const auto later =
      static_cast<int>(std::lower_bound(timesS_->begin(), timesS_->end() - 1, time * unit_.seconds) - timesS_->begin());
  return later > 0 && time - at(later - 1) < at(later) - time ? later - 1 : later;
}

QString Clock::text(int frame) const {
  if (!timed()) return QObject::tr("frame %1").arg(frame);
  // One form serves the whole movie, so it must be fine enough to tell the frames apart.
  const double stepS = timesS_->back() / greater(1.0, static_cast<double>(timesS_->size()) - 1);
  double longestS = timesS_->back();
  if (stepS < 59) longestS = lesser(longestS, stepS < 0.99 ? 60.0 : 3600.0);
  return durationText(at(frame) * unit_.seconds, longestS);
}

QString Clock::text(int first, int last) const {
  if (!timed()) return QObject::tr("frames %1 to %2").arg(first).arg(last);
  return QObject::tr("%1 to %2 %3").arg(shortNumber(at(first)), shortNumber(at(last)), unit());
}

}  // namespace cellreel::ui
