#pragma once

#include <map>

#include "core/base/files.hpp"

namespace cellreel {

/// It overrides the installation in the settings.
constexpr const char* cellposeVariable = "CELLREEL_CELLPOSE_PYTHON";

/// What only the user may decide, and therefore no recipe or project holds. All programs read the same file.
struct CellposeSettings {
  /// The Python that has Cellpose, or empty.
  Path python;
  /// The SHA-256 of each model file that may be loaded, and the name that it had, as a reminder.
  std::map<std::string, std::string> trusted;

  static Path file();
  static CellposeSettings load();
  void save() const;
};

/// The Python of an environment's folder, or else the path itself.
Path pythonAt(const Path& path);

/// From the variable or the settings; empty if neither names one.
Path cellposePython();

}  // namespace cellreel
