#pragma once

#include "core/base/files.hpp"
#include "core/formats/selection.hpp"
#include "core/methods/learning/example.hpp"

namespace cellreel {

struct LabelledImages {
  /// Each is a file, a stack, or a folder of files of any sizes. Both may be one folder.
  Path images;
  Path labels;
  bool partial = false;
  Selection selection{};
  /// The number or name of a nuclear channel, or empty.
  std::string second{};
};

/// Each image with its labels. In folders, these go by name ("a.tif", "a_masks.png"), or else by their order.
std::vector<std::pair<Path, Path>> pairsOf(const LabelledImages& given);
/// `worker` is the CPU's.
std::vector<Example> examplesIn(Worker& worker, const LabelledImages& given);

}  // namespace cellreel
