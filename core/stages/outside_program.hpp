#pragma once

#include <stop_token>

#include "core/base/files.hpp"

namespace cellreel {

/// A program of the user's that does a stage's work. The user's settings, and never a recipe, say where it is and which
/// model files it may load.
struct OutsideProgram {
  std::string title;
  /// The stage's parameter that may name a model file.
  std::string modelParameter;
  /// Empty until the user has chosen one.
  Path (*installation)();
  /// Keeps one in the settings if it works, and returns its version.
  std::string (*choose)(const Path& installation, const std::stop_token&);
  std::string (*digestOf)(const Path& model, const std::stop_token&);
  /// Records the user's consent to files of this content.
  void (*trust)(const std::string& digest, const Path& model);
};

}  // namespace cellreel
