#pragma once

#include <map>

#include "core/formats/sequence/frame_name.hpp"

namespace cellreel {

/// Numbers the values that the names have along one axis, in natural order.
class AxisKeys {
 public:
  using Axis = std::string FrameName::*;

  AxisKeys(const FrameNames& names, Axis axis);

  int count() const { return count_; }
  const std::vector<std::string>& keys() const { return keys_; }
  int numberOf(const FrameName& name) const { return numbers_.at(name.*axis_); }

  /// Leaves room for what another position has and this one lacks, if the two count alike. `toTheEnd` also holds for
  /// what comes after its last.
  void alignWith(const AxisKeys& other, bool toTheEnd);
  /// Leaves room for the numbers that are skipped. False if they are too uneven to count frames.
  bool keepGaps();

 private:
  void number();

  Axis axis_;
  std::map<std::string, int> numbers_;
  std::vector<std::string> keys_;
  int count_ = 0;
};

}  // namespace cellreel
