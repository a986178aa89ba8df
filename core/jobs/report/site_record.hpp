#pragma once

#include "core/jobs/session/project.hpp"
#include "core/results/report/study.hpp"

namespace cellreel {

/// What a batch noted about one site.
struct SiteRecord {
  /// With the stages as they were used.
  Project project;
  std::string program;
  Words models;
  Words notices;
  /// Empty if no frames were written.
  Path frames;
  /// Its size of cells came from other positions.
  bool borrowed = false;
};

/// For `Study::record`.
Json recordFor(const Project& project, const Words& notices);
/// Nothing unless a batch or a project made the site, and its record is whole.
std::optional<SiteRecord> recordOf(const Study& study, int site);

}  // namespace cellreel
