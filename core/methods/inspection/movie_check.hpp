#pragma once

#include "core/formats/frame_range.hpp"
#include "core/methods/inspection/frame_statistics.hpp"
#include "core/methods/inspection/specimen.hpp"

#include <mutex>

namespace cellreel {

/// Tables hold the sum of these numbers.
enum class Fault : u32 {
  Blank = 1,
  Blurred = 2,
  Repeated = 4,
  Flash = 8,
  Jump = 16,
  Saturated = 32,
  ChangedForGood = 64
};

/// The frames that differ from their neighbours in ways that cells do not.
struct MovieCheck {
  /// For each frame that has any, the sum of its faults.
  std::map<int, u32> faults;
  /// The frames that fits leave out: all of those, but for saturation that lasts and a change that may be biology.
  std::set<int> unfit;

  /// "blank, repeated", or nothing.
  std::string textAt(int frame) const;
  std::vector<std::string> notices() const;
  void serialize(auto& archive) { archive(faults, unfit); }
};

/// Checks a range of frames, which it can be handed as they are read for something else.
class MovieChecker {
 public:
  /// `shown` is as in `Specimen`.
  MovieChecker(const Source& source, Frame shown, FrameRange range);

  /// From any thread and in any order. Frames outside the range, or seen before, are passed over.
  void add(int frame, const Frame& pixels);
  /// Reads the frames that were not added. `report` may throw, to cancel.
  MovieCheck finish(const std::function<void(double share)>& report);

  /// What is kept of each frame.
  struct Record : FrameLook {
    int frame = 0;
    FrameStatistics::Shift shift;
    bool repeated = false;
  };

 private:
  /// Two neighbours meet at the later one's index. The first to come waits there, and the second gets it.
  std::optional<FrameStatistics> meet(std::size_t index, const FrameStatistics& statistics);

  Source source_;
  Frame shown_;
  /// For the frames that there are.
  std::vector<Record> records_;
  std::vector<std::atomic<bool>> seen_;
  std::mutex mutex_;
  std::map<std::size_t, FrameStatistics> waiting_;
};

/// Checks each frame of a recording as it comes, against a bounded number of those before it.
class RunningCheck {
 public:
  /// Frames rise. Both images are as for `FrameStatistics`. Returns the sum of this frame's faults.
  u32 add(int frame, const Frame& pixels, const Frame& shown);

 private:
  /// The latest frames that were neither blank nor blurred, so that a lasting fault never becomes the norm.
  std::vector<MovieChecker::Record> sound_;
  std::optional<FrameStatistics> previous_;
  /// That of the first sound frames, against which a slow loss of focus shows.
  std::optional<double> firstSharpness_;
};

}  // namespace cellreel
