#include "core/formats/ctc_tracks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/formats/binary_file.hpp"

namespace cellreel {

Path trackedFolderOf(const Path& path) {
  return isFolder(path / "TRA") ? path / "TRA" : path;
}

std::optional<std::map<u32, u32>> readParents(const Path& folder) {
  const Path list = folder / (isThere(folder / "man_track.txt") ? "man_track.txt" : "res_track.txt");
  if (!isThere(list)) return {};
  std::map<u32, u32> parents;
  for (const std::string& line : split(readTextFile(list, "list of tracks", maxMetadataBytes), "\r\n")) {
    std::vector<int> numbers;
    for (const std::string& word : split(line, " \t")) numbers.push_back(parseInteger(word).value_or(-1));
    if (numbers.size() != 4 || std::ranges::min(numbers) < 0)
      failToRead(list, fmt::format("its line '{:.40}' is not a label, a first and a last frame, and a parent", line));
    if (numbers.back() != 0) parents[numbers.front()] = numbers.back();
  }
  return parents;
}

}  // namespace cellreel
