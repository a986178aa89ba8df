#pragma once

#include "core/compute/ops/pixel_ops.hpp"
#include "core/compute/ops/tap_ops.hpp"

namespace cellreel::op {

/// The pixels of a shape from (left, dy) to (right, dy).
struct ShapeRun {
  int dy = 0;
  int left = 0;
  int right = 0;

  int length() const { return right - left + 1; }
};

/// The least or greatest value under a shape, in the input's type. The CPU has its own code for it.
struct ExtremeUnder {
  Frame input;
  int radius = 1;
  /// None for a square, which separates into rows and columns.
  std::vector<ShapeRun> runs;
  bool greatest = false;

  Frame run(Worker& worker) const {
    Frame result = worker.run(Pad{input, radius});
    if (runs.empty()) {
      for (const bool vertical : {true, false}) result = lengthened(worker, result, 1, 2 * radius + 1, vertical);
      return result;
    }
    // Any run is covered by two spans whose length is a power of two.
    std::map<int, Frame> spans{{1, result}};
    std::vector<Tap> taps;
    for (const ShapeRun& each : runs) {
      const int span = static_cast<int>(std::bit_floor(static_cast<u32>(each.length())));
      const auto [known, shorter] = *std::prev(spans.upper_bound(span));
      const Frame& covering = spans[span] = lengthened(worker, shorter, known, span, false);
      taps.push_back({covering, radius + each.left, radius + each.dy});
      if (each.length() > span) taps.push_back({covering, radius + each.right + 1 - span, radius + each.dy});
    }
    return worker.run(Extreme{taps, input.size(), greatest});
  }

  /// From the extremes over `span` pixels along one axis to those over `wanted`.
  Frame lengthened(Worker& worker, Frame spans, int span, int wanted, bool vertical) const {
    for (; span < wanted; span *= Extreme::smallGroup) {
      const int lost = lesser(Extreme::smallGroup * span, wanted) - span;
      std::vector<Tap> taps;
      for (int start = 0; start < span + lost; start += span)
        taps.push_back({spans, vertical ? 0 : lesser(start, lost), vertical ? lesser(start, lost) : 0});
      spans = worker.run(
          Extreme{taps, {spans.width() - (vertical ? 0 : lost), spans.height() - (vertical ? lost : 0)}, greatest});
    }
    return spans;
  }
};

}  // namespace cellreel::op
