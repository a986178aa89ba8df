#pragma once

#include "core/jobs/export/table_files.hpp"

namespace cellreel {

/// What a lane makes of one frame for the files.
struct FrameOutput {
  std::vector<StageTime> times;
  double uploadMs = 0;
  double downloadMs = 0;
  std::optional<TableFiles::Rows> rows{};
  Frame written{};
  Frame tracked{};
};

/// The nodes that go to the files, or -1.
struct WrittenNodes {
  int frames = -1;
  int tracks = -1;
  SampleType type = SampleType::UInt16;
  bool cellsAsText = false;
};

/// Computes `results`, and measures the frame unless `measurer` is null.
FrameOutput makeOutput(Lane& lane, const Plan& plan, const Measurer* measurer, const std::vector<int>& results,
                       WrittenNodes written, int frame);

}  // namespace cellreel
