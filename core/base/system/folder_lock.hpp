#pragma once

#include <memory>

#include "core/base/error.hpp"
#include "core/base/files.hpp"

namespace cellreel {

/// Keeps other programs from working in a folder until its last copy or the process ends. A file system that has no
/// locks grants every one.
class FolderLock {
 public:
  /// Throws an IoError if another holds it, unless both are `shared`.
  explicit FolderLock(const Path& folder, bool shared = false);

 private:
  [[noreturn]] static void failAsHeld(const Path& folder) {
    throw IoError("Another batch is working in " + inQuotes(folder) + ". Wait for it, or choose another folder.");
  }

  std::shared_ptr<void> held_;
};

}  // namespace cellreel
