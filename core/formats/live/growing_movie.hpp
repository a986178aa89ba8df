#pragma once

#include <stop_token>

#include "core/base/stopwatch.hpp"
#include "core/formats/live/extended_movie.hpp"
#include "core/formats/live/whole_frames.hpp"
#include "core/formats/open_movie.hpp"

namespace cellreel {

/// A movie that is still being recorded, and need not exist yet.
class GrowingMovie {
 public:
  using Notify = std::function<void(const std::string&)>;

  /// `onProblem` is told at each look why nothing can be read, once that has lasted longer than a file takes to write.
  GrowingMovie(std::string location, MovieOptions options, Notify onProblem = {});

  /// Waits for further whole frames, and gives the movie up to them. It is null once nothing has been written for
  /// `patienceS`.
  std::shared_ptr<const Movie> waitForMore(double patienceS, const std::stop_token& stop);
  /// It rises when the frames that were given no longer hold: further channels have shown, or the files have changed.
  int beginnings() const { return beginnings_; }

 private:
  /// Null without news.
  std::shared_ptr<const Movie> look(bool opensAgain);
  std::shared_ptr<const Movie> newFrames();
  bool needsOpening() const;
  void open();
  void readSequel();
  std::shared_ptr<const Movie> firstFrames(int count) const;
  /// Looks at every file, and so is kept for when the recording seems to have ended.
  void noteLatestWriting();

  std::string location_;
  MovieOptions options_;
  Notify onProblem_;
  std::optional<Stopwatch> sinceProblem_;
  std::optional<ExtendedMovie> stored_;
  Sequel sequel_;
  WholeFrames whole_;
  int given_ = 0;
  int beginnings_ = 0;

  Stopwatch sinceOpening_;
  double openingMs_ = 0;
  Stopwatch sinceFrame_;
  double longestWaitMs_ = 0;
  std::filesystem::file_time_type latestStamp_ = std::filesystem::file_time_type::min();
  std::filesystem::file_time_type quietSince_ = std::filesystem::file_time_type::clock::now();
};

}  // namespace cellreel
