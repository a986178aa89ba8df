#pragma once

#include "core/formats/source.hpp"

namespace cellreel {

/// The connected patches of one value in a frame in host memory, numbered in raster order.
struct Patches {
  Patches(const Frame& frame, float background);

  Frame labels;
  /// Of each patch, from the first on.
  std::vector<float> values;
  std::vector<double> areas;
};

/// What a file that was given as labels holds, judged by a few frames.
struct LabelLook {
  enum class Is {
    Labels,
    Mask,
    /// Many cells share each value, as in a map of classes, so each patch is a cell.
    Shared,
    Grey
  };

  Is is = Is::Labels;
  /// For the user; nothing for labels.
  std::vector<std::string> notices{};
  float background = 0;
};

LabelLook lookOf(const Source& source);
/// The same for frames that `read` gives in host memory.
LabelLook lookOf(int frameCount, const std::function<Frame(int frame)>& read);

}  // namespace cellreel
