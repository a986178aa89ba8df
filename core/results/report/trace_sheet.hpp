#pragma once

#include <functional>
#include <map>

#include "core/base/portable.hpp"
#include "core/base/table.hpp"

namespace cellreel {

/// One column of cells that keep their numbers: a row for each cell, and a value for each step of time.
struct TraceSheet {
  struct Row {
    u32 label = 0;
    /// NaN where the cell is absent.
    std::vector<float> values;
  };

  TraceSheet() = default;
  /// `cells` has `frame`, `label` and the column, and `timeOfFrame` all its frames. If there are more of those than
  /// `mostSteps`, a step holds the highest value of several, so that no peak is lost.
  TraceSheet(const Table& cells, const std::string& name, const std::map<int, double>& timeOfFrame, int mostSteps);

  /// The lowest first, and cells without a value last.
  void sortBy(const std::function<double(const Row&)>& valueOf);
  /// The step at which a row first gets halfway to its top; NaN if that hardly stands out among all rows.
  std::function<double(const Row&)> onset() const;
  /// The values between which nearly all lie.
  std::pair<double, double> usualRange() const;

  Column column;
  /// By step: its first frame, and that frame's time.
  std::vector<int> frames;
  std::vector<double> times;
  std::vector<Row> rows;
  bool joinsFrames = false;
};

}  // namespace cellreel
