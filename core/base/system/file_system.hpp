#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>

// What `std::filesystem` lacks, or does wrong with MinGW: there it knows no shares, and only whole seconds.
namespace cellreel {

using Path = std::filesystem::path;

bool isFullPath(const Path& path);
Path fullPath(const Path& path);
/// Without the steps `.` and `..`. It does not look at the disk.
Path normalPath(const Path& path);
/// The same for every spelling of a path, which need not exist.
Path resolved(const Path& path);

struct FileState {
  /// 0 for a folder.
  std::uintmax_t size = 0;
  std::filesystem::file_time_type written = std::filesystem::file_time_type::min();
  /// Why there is none.
  std::error_code error{};
};

/// It is up to date also while another program writes the file.
FileState stateOf(const Path& path);

/// Replaces a file at `to` in one step.
std::error_code moveInto(const Path& from, const Path& to);

/// These two set `errno` if they fail.
std::FILE* openToWrite(const Path& path, bool appending);
bool flushToDisk(std::FILE* file);

}  // namespace cellreel
