#pragma once

#include <string>

#include "core/base/files.hpp"

namespace cellreel {

/// A library that the system looks for by its file's name. It stays loaded until the program ends.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name);

  /// Null if the library or the symbol is missing.
  void* find(const char* symbol) const;
  /// The system's words for why it could not be loaded, or nothing.
  const std::string& failure() const { return failure_; }

 private:
  void* handle_;
  std::string failure_;
};

/// Where the program or library lies that holds this constant or function.
Path folderOfCodeAt(const void* address);

inline Path programFolder() {
  static const char withinTheProgram = 0;
  return folderOfCodeAt(&withinTheProgram);
}

}  // namespace cellreel
