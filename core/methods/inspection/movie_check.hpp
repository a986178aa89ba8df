#pragma once

#include "core/formats/frame_range.hpp"
#include "core/methods/inspection/glance.hpp"
#include "core/methods/inspection/specimen.hpp"

namespace cellreel {

/// Tables hold the sum of these numbers.
enum class Fault : u32 { Blank = 1, Blurred = 2, Repeated = 4, Flash = 8, Jump = 16, Saturated = 32 };

/// The frames that differ from their neighbours in ways that cells do not.
struct MovieCheck {
  /// For each frame that has any, the sum of its faults.
  std::map<int, u32> faults;
  /// The frames that fits leave out: all of those, but for saturation that lasts.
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

  /// Frames come in rising order. Those outside the range are passed over.
  void add(int frame, const Frame& pixels);
  /// Reads the frames after the last that was added. `report` may throw, to cancel.
  MovieCheck finish(const std::function<void(double share)>& report);

  /// What is kept of each frame.
  struct Record {
    int frame = 0;
    double brightness = 0;
    double contrast = 0;
    double sharpness = 0;
    double saturatedShare = 0;
    Glance::Shift shift;
    bool repeated = false;
    bool fromCamera = false;
  };

 private:
  Source source_;
  Frame shown_;
  FrameRange range_;
  int next_;
  std::optional<Glance> last_;
  std::vector<Record> records_;
};

}  // namespace cellreel
