#pragma once

#include "core/formats/open_movie.hpp"

namespace cellreel {

/// The same planes in the same order, on the axes that the user says they have, with checked times and full names.
class CorrectedMovie final : public Movie {
 public:
  CorrectedMovie(std::shared_ptr<const Movie> stored, const std::string& location, const MovieOptions& options,
                 int sequenceLength);

  bool has(Plane plane) const override;
  void read(Plane plane, const Frame& frame) const override { stored_->read(storedAs(plane), frame); }

  void requireUnchanged(Plane plane) const override { stored_->requireUnchanged(storedAs(plane)); }
  Frame readOnDevice(Worker& worker, Plane plane) const override {
    return channelNumbers_.at(plane.channel) < 0 ? Frame() : stored_->readOnDevice(worker, storedAs(plane));
  }
  bool hasGaps(Plane plane) const override { return stored_->hasGaps(storedAs(plane)); }
  std::shared_ptr<const Movie> asStack() const override;
  std::shared_ptr<const Movie> otherPosition(int position) const override;

 private:
  i64 storedNumberOf(Plane plane) const;
  Plane storedAs(Plane plane) const { return stored_->info().planeAt(storedNumberOf(plane)); }
  void adoptProvenance();
  void correctAxes();
  void restack(int channels, int slices);
  void settleZStep();
  void settleTimes();
  void nameChannels();
  void orderChannels();

  std::shared_ptr<const Movie> stored_;
  MovieOptions options_;
  bool slicesTakenForTime_ = false;
  /// For each channel, its number among the `ownChannels_` before they were ordered, or -1.
  std::vector<int> channelNumbers_;
  int ownChannels_ = 1;
  /// The stored frames that only stand in for missing ones, in order.
  std::vector<int> blanks_;
  std::vector<i64> blankPlanes_;
};

}  // namespace cellreel
