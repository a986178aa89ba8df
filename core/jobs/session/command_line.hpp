#pragma once

#include "core/jobs/session/project.hpp"

namespace cellreel {

/// The `cellreel-cli` line, for this system's shell, that writes the same file as this export.
/// A `project` that holds the same movie and recipe is named in their place.
std::string commandLineFor(const MovieChoice& movie, const ExportRequest& request, BackendKind backend,
                           const Path& project = {});

}  // namespace cellreel
