#include <algorithm>
#include <fstream>

#include "core/base/system/machine.hpp"
#include "core/base/text.hpp"

namespace cellreel {

std::optional<std::size_t> memoryLimitUnder(const Path& root) {
  std::optional<std::size_t> least;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:PATH, and version 2 names no controller.
  for (std::string number, controllers, path;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (!controllers.empty() && std::ranges::count(split(controllers, ","), "memory") == 0) continue;
    Path folder = root / "sys/fs/cgroup" / controllers;
    for (const Path& step : Path(".") / Path(path).relative_path()) {
      folder /= step;
      std::ifstream file(folder / (controllers.empty() ? "memory.max" : "memory.limit_in_bytes"));
      if (std::size_t limit = 0; file >> limit) least = std::min(limit, least.value_or(limit));
    }
  }
  return least;
}

}  // namespace cellreel
