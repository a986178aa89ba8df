#pragma once

#include "core/base/column.hpp"
#include "core/base/statistics.hpp"

namespace cellreel {

/// The mean of a column over cells. Those that the frame cuts stay out of it.
class CellMean {
 public:
  void add(double value, bool isCut) { (isCut ? cut_ : whole_).add(value); }
  void add(const CellMean& more) {
    whole_.add(more.whole_);
    cut_.add(more.cut_);
  }

  /// Where no cell is whole, as when one fills the field, the cut ones still show how bright they are.
  bool takesCutCells(const Column& column) const { return whole_.count == 0 && !column.needsWholeCell; }
  double of(const Column& column) const { return (takesCutCells(column) ? cut_ : whole_).value(); }

 private:
  FiniteMean whole_;
  FiniteMean cut_;
};

/// It is 1 for a cell at the edge of the frame, or of the pixels that count.
constexpr const char* cutColumn = "touches_border";

}  // namespace cellreel
