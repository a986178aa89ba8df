#pragma once

#include <optional>

#include "core/methods/signals/trace.hpp"

// What the cells of a movie do over time. Times are in seconds, or in frames for a movie without times.
namespace cellreel {

struct ActivitySettings {
  /// Of each frame.
  std::vector<double> times;
  /// The running baseline's window in frames. Without one, the baseline is the level before the first stimulus.
  std::optional<int> window;
  /// In ΔF/F. Without one, each cell's noise sets it.
  std::optional<double> prominence;
  std::vector<double> stimuli;
  /// How many frames after a stimulus count as its response. Without it, the mean of all cells tells.
  std::optional<int> responseFrames;
};

struct Peak {
  int frame = 0;
  double amplitude = 0;
  double prominence = 0;
  /// At half its height; from 10% to 90% of that; and from the top down to 1/e.
  double width = 0;
  double rise = 0;
  double decay = 0;
};

struct Response {
  bool occurs = false;
  /// The greatest change, and the time until half of that.
  double amplitude = NAN;
  double delay = NAN;
  double area = NAN;
};

struct CellActivity {
  /// ΔF/F.
  Trace change;
  double noise = NAN;
  /// Its resting level cannot be told from 0, so three times its noise stands in.
  bool isDarkAtRest = false;
  std::vector<Peak> peaks{};
  /// To the stimuli that it was there for, by their frames.
  std::map<int, Response> responses{};
  /// The mean of its correlations with the other cells.
  double synchrony = NAN;
};

struct MovieActivity {
  MovieActivity(Traces traces, const ActivitySettings& settings);

  std::map<u32, CellActivity> cells;
  int responseFrames = 0;
  /// Left out, since nearly all cells are dark in them for that one frame.
  std::vector<int> darkFrames;
};

}  // namespace cellreel
