#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace cellreel {

using Path = std::filesystem::path;

/// A path as it appears in messages.
std::string inQuotes(const Path& path);

/// In lower case, with its dot.
std::string extensionOf(const Path& path);

/// Reads a file of at most `limitBytes`; `what` names it in errors ("recipe").
std::string readTextFile(const Path& path, std::string_view what, std::size_t limitBytes);

void writeTextFile(const Path& path, std::string_view text);

/// A file that appears whole or not at all: write to `temporary()`, then `commit()`.
class PendingFile {
 public:
  PendingFile(Path destination, bool overwrite);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  const Path& temporary() const { return temporary_; }
  void write(std::string_view text) const;
  void commit();

 private:
  void refuseToReplace() const;

  Path destination_;
  Path temporary_;
  bool overwrite_;
};

}  // namespace cellreel
