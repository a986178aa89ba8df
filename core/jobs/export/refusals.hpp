#pragma once

#include "core/jobs/export/export.hpp"

// The checks that keep an export from destroying files.
namespace cellreel {

/// Some may be empty.
std::vector<Path> pathsWrittenBy(const ExportRequest& request);

/// Throws if two of the request's files, or one of them and one of `others`, have the same name.
void refuseClashes(const ExportRequest& request, std::vector<Path> others = {});

/// Throws if writing to `path` would replace one of the movie's own files, or add to its store or its frames.
void refuseToReplace(const MovieInfo& movie, const Path& path);
/// The same, and for the files that the recipe reads.
void refuseToReplace(const ExportRequest& request, const Path& path);

}  // namespace cellreel
