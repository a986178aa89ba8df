#pragma once

#include "core/base/json.hpp"
#include "core/engine/binding.hpp"

namespace cellreel {

/// Both ends are included.
struct FrameRange {
  int first = 0;
  int last = 0;

  int count() const { return last - first + 1; }
  bool operator==(const FrameRange&) const = default;
};

struct ExportRequest {
  Source source;
  Recipe recipe;
  /// Empty to compute without writing.
  Path path;
  std::optional<FrameRange> range{};
  bool overwrite = false;
};

struct ExportReport {
  int frames = 0;
  double totalMs = 0;
  /// Means for one frame.
  std::vector<StageTime> stages;
  double uploadMs = 0;
  double downloadMs = 0;
  std::vector<std::string> notices;
  /// The values that the recipe left to the movie, as "ID.PARAM".
  std::map<std::string, double> derived;
  Table series;
};

/// Throws if writing to `path` would replace one of the movie's own files, or write into its store.
void refuseToReplace(const MovieInfo& movie, const Path& path);

/// Streams the chain's result to a file that appears whole or not at all. Reading, computing and writing overlap.
ExportReport exportMovie(Engine& engine, const ExportRequest& request, const Progress& progress = {},
                         const std::stop_token& stop = {});

}  // namespace cellreel
