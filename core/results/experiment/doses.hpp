#pragma once

#include <cmath>

#include "core/base/csv.hpp"

namespace cellreel {

struct Dose {
  /// NaN for a word such as "high".
  double amount = NAN;
  std::string unit{};
};

/// `otherwise` is the unit of a bare number.
Dose doseIn(const std::string& text, const std::string& otherwise = {});
/// Those whose units differ only in a prefix all get the commonest of these units, or of two the smaller.
void convertToCommonUnits(std::vector<Dose>& doses);

/// Its heading says so, or says nothing and the values have the units of doses.
bool holdsDoses(const std::string& heading, const Words& values);

/// What the form of a file says about its numbers.
enum class NumberStyle {
  /// A point is always a decimal point.
  Workbook,
  PartedByCommas,
  /// As spreadsheets save where the comma is the decimal sign.
  PartedBySemicolons,
  PartedByTabs
};

/// One column with decimal points, and without signs that part thousands. Where a value such as "1,500" could be read
/// in two ways, the others decide. Throws if they do not.
Words withDecimalPoints(Words doses, NumberStyle style);

}  // namespace cellreel
