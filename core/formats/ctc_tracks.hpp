#pragma once

#include <map>
#include <optional>

#include "core/base/files.hpp"
#include "core/base/portable.hpp"

// The Cell Tracking Challenge's folders.
namespace cellreel {

/// The `TRA` within a folder of ground truth; any other path as it is.
Path trackedFolderOf(const Path& path);
/// Each daughter's mother, from a folder's `man_track.txt` or `res_track.txt`; nothing if it has neither.
std::optional<std::map<u32, u32>> readParents(const Path& folder);

}  // namespace cellreel
