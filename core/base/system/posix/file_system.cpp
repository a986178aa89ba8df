#include "core/base/system/file_system.hpp"

#include <dirent.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "core/base/system/folder_lock.hpp"

namespace cellreel {

bool isFullPath(const Path& path) {
  return path.is_absolute();
}

Path fullPath(const Path& path) {
  return std::filesystem::absolute(path);
}

Path normalPath(const Path& path) {
  return path.lexically_normal();
}

Path resolved(const Path& path) {
  std::error_code error;
  const Path canonical = std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? path : (canonical / "").parent_path();
}

FileState stateOf(const Path& path) {
  FileState state;
  state.written = std::filesystem::last_write_time(path, state.error);
  std::error_code noFile;
  if (const auto size = std::filesystem::file_size(path, noFile); !noFile) state.size = size;
  return state;
}

std::error_code moveInto(const Path& from, const Path& to) {
  std::error_code error;
  std::filesystem::rename(from, to, error);
  return error;
}

std::FILE* openToWrite(const Path& path, bool appending) {
  return std::fopen(path.c_str(), appending ? "ab" : "wb");
}

bool flushToDisk(std::FILE* file) {
  return fsync(fileno(file)) == 0 || errno == EINVAL;  // some file systems have nothing to flush
}

FolderLock::FolderLock(const Path& folder, bool shared) {
  DIR* opened = opendir(folder.c_str());
  if (opened == nullptr) return;
  held_ = std::shared_ptr<DIR>(opened, closedir);
  if (flock(dirfd(opened), (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0 && errno == EWOULDBLOCK) failAsHeld(folder);
}

}  // namespace cellreel
