#pragma once

#include <deque>
#include <mutex>

#include "core/formats/movie.hpp"

namespace cellreel {

/// A movie as it was opened, and the frames that its sequel has found since. Copies share those frames.
class ExtendedMovie final : public Movie {
 public:
  explicit ExtendedMovie(std::shared_ptr<const Movie> opened);

  /// This copy gains a frame. No other copy may have gained one since it was made.
  void append(LaterFrame frame);
  /// Leaves out the frames from `count` on.
  void shorten(int count);

  bool has(Plane plane) const override { return isLater(plane) || opened_->has(plane); }
  bool hasGaps(Plane plane) const override { return !isLater(plane) && opened_->hasGaps(plane); }
  void read(Plane plane, const Frame& frame) const override;

 private:
  struct Later {
    std::mutex mutex;
    std::deque<LaterFrame> frames;
  };

  bool isLater(Plane plane) const { return plane.time >= opened_->info().frames; }

  std::shared_ptr<const Movie> opened_;
  std::shared_ptr<Later> later_ = std::make_shared<Later>();
};

}  // namespace cellreel
