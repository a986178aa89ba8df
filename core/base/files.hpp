#pragma once

#include <cstdio>
#include <filesystem>
#include <future>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "core/base/system/file_system.hpp"

namespace cellreel {

/// A path as it appears in messages.
std::string inQuotes(const Path& path);

/// In lower case, with its dot.
std::string extensionOf(const Path& path);

[[noreturn]] void failToWrite(const Path& path, std::string_view cause);

[[noreturn]] void failAsExisting(const Path& path);
/// Throws if a write to the stream has failed.
void requireWritten(const std::ios& stream, const Path& path);

/// From the root, and without the steps `.` and `..`.
Path plainFullPath(const Path& path);
/// `path` as it is meant by a file that lies in `folder`.
Path pathFrom(const Path& folder, const Path& path);

/// Each is false too where the path cannot be looked at.
bool isThere(const Path& path);
bool isFile(const Path& path);
bool isFolder(const Path& path);

/// It has an error unless this is a plain file.
FileState stateOfFile(const Path& path);

/// The file itself, or all within the folder.
std::set<Path> filesUnder(const Path& path);
/// Changes when the file does: its name, size and date.
std::string stampOf(const Path& file);

/// The same for these files, and all within these folders.
std::string stampsOf(std::span<const Path> paths);

/// Reads a file of at most `limitBytes`; `what` names it in errors ("recipe").
std::string readTextFile(const Path& path, std::string_view what, std::size_t limitBytes);

void writeTextFile(const Path& path, std::string_view text);

/// Creates it and the folders above it, unless they exist.
void makeFolder(const Path& folder);

/// Whether this is the temporary name of a `PendingFile`.
bool isPending(const Path& path);

/// A file or folder that appears whole or not at all: write to `temporary()`, then `commit()`.
class PendingFile {
 public:
  enum class Shape { File, Folder };

  PendingFile(Path destination, bool overwrite, Shape shape = Shape::File);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  const Path& temporary() const { return temporary_; }
  /// The text is on the disk when this returns, so that a power cut cannot leave the name with an empty file.
  void write(std::string_view text) const;
  /// A file within a pending folder.
  void writeMember(const Path& name, std::string_view bytes) const;
  void commit();

 private:
  void refuseToReplace() const;

  Shape shape_;
  Path destination_;
  Path temporary_;
  bool overwrite_;
};

/// A long text for a pending file. It goes to the disk while more is made, so that little is left to wait for.
class GrowingText {
 public:
  /// Errors name `shownPath`.
  GrowingText(const PendingFile& file, Path shownPath);

  void append(std::string_view text);
  /// The text is on the disk when this returns.
  void close();

 private:
  void require(bool succeeded) const;

  void awaitFlushing();

  Path shownPath_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::size_t unflushedBytes_ = 0;
  /// Gives its `errno`, or 0. Last, so that it is waited for first.
  std::future<int> flushing_;
};

}  // namespace cellreel
