#pragma once

#include "core/jobs/session/project.hpp"

namespace cellreel {

/// The `cellreel-cli` line, for a POSIX shell, that writes the same file as this export.
std::string commandLineFor(const MovieChoice& movie, const ExportRequest& request, BackendKind backend);

}  // namespace cellreel
