#pragma once

#include "ui/common/clock.hpp"

namespace cellreel::ui {

/// One column's values along an axis of a plot.
struct PlottedColumn {
  PlottedColumn() = default;
  /// A logarithmic axis has no place for values up to 0.
  PlottedColumn(const Column& described, std::vector<double> ofRows, const Clock& clock, bool isLogarithmic);

  /// Between values and places along the axis, which run from 0 to 1.
  double shareOf(double value) const { return ((logarithmic ? std::log10(value) : value) - start) / length; }
  double valueAt(double share) const {
    return logarithmic ? std::pow(10, start + share * length) : start + share * length;
  }
  /// The same with no more digits than a hand can mean.
  double roundValueAt(double share) const;

  std::string column;
  Quantity quantity;
  /// NaN for a row that is not plotted.
  std::vector<double> values;
  std::vector<float> shares;
  bool logarithmic = false;
  /// All its values are whole numbers, on a linear axis.
  bool whole = false;
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  double start = 0;
  double length = 1;
  /// Of a histogram. Whole numbers get one each.
  int bins = 1;
};

}  // namespace cellreel::ui
