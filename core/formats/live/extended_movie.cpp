#include "core/formats/live/extended_movie.hpp"

namespace cellreel {

ExtendedMovie::ExtendedMovie(std::shared_ptr<const Movie> opened) : opened_(std::move(opened)) {
  info_ = opened_->info();
  // What was incomplete a moment ago may be whole by now.
  for (const std::string& shortfall : std::exchange(info_.shortfalls, {})) std::erase(info_.notices, shortfall);
}

void ExtendedMovie::append(LaterFrame frame) {
  ++info_.frames;
  if (!info_.timesS.empty()) info_.timesS.push_back(frame.timeS);
  const std::scoped_lock lock(later_->mutex);
  later_->frames.push_back(std::move(frame));
}

void ExtendedMovie::shorten(int count) {
  info_.frames = count;
  if (!info_.timesS.empty()) info_.timesS.resize(count, NAN);
}

void ExtendedMovie::read(Plane plane, const Frame& frame) const {
  if (!isLater(plane)) {
    opened_->read(plane, frame);
    return;
  }
  std::unique_lock lock(later_->mutex);
  const LaterFrame& later = later_->frames.at(plane.time - opened_->info().frames);
  lock.unlock();
  later.planes.at(info_.numberOf({0, plane.channel, plane.slice}))(frame);
}

}  // namespace cellreel
