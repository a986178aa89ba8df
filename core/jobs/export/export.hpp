#pragma once

#include "core/base/json.hpp"
#include "core/engine/binding.hpp"
#include "core/formats/frame_range.hpp"
#include "core/results/table.hpp"

namespace cellreel {

/// What an export calls its last pass when it reports progress.
constexpr const char* exportingTask = "Exporting";

struct ExportRequest {
  Source source;
  Recipe recipe;
  /// Empty to compute without writing.
  Path path;
  std::optional<FrameRange> range{};
  bool overwrite = false;
  /// Where the measurements go, and the Cell Tracking Challenge's folder; empty for none.
  Path table{};
  Path ctc{};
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
  /// One row for each frame, if the cells were measured.
  Table measured;
};

/// Throws if two of the request's files, or one of them and one of `others`, have the same name.
void refuseClashes(const ExportRequest& request, std::vector<Path> others = {});

/// Throws if writing to `path` would replace one of the movie's own files, or add to its store or its frames.
void refuseToReplace(const MovieInfo& movie, const Path& path);

/// Streams the chain's result to a file that appears whole or not at all. Reading, computing and writing overlap.
ExportReport exportMovie(Engine& engine, const ExportRequest& request, const Progress& progress = {},
                         const std::stop_token& stop = {});

}  // namespace cellreel
