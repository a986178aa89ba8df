#pragma once

#include "core/engine/engines.hpp"
#include "core/jobs/report/site_record.hpp"
#include "core/results/report/figure.hpp"

namespace cellreel {

/// A frame and its cells, in host memory.
struct OutlinedFrame {
  Frame raw;
  Frame cells;
  std::optional<double> pixelSizeUm{};
};
OutlinedFrame outlinedFrameOf(Engines& engines, const SiteRecord& record, int frame, const std::stop_token& stop);

struct OutlinedSquare {
  Figure::Image image;
  /// Of the frame's.
  int pixelsAcross = 0;
};
/// The middle square of a telling slice, reduced no further than leaves the outlines fit to judge.
OutlinedSquare middleSquareOf(Worker& worker, const OutlinedFrame& whole, int mostPixels);

}  // namespace cellreel
