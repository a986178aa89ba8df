#include "core/base/folder_lock.hpp"

#include "core/base/error.hpp"

#ifndef _WIN32
#include <dirent.h>
#include <sys/file.h>
#endif

namespace cellreel {

FolderLock::FolderLock([[maybe_unused]] const Path& folder, [[maybe_unused]] bool shared) {
#ifndef _WIN32
  DIR* opened = opendir(folder.c_str());
  if (opened == nullptr) return;
  held_ = std::shared_ptr<DIR>(opened, closedir);
  if (flock(dirfd(opened), (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw IoError("Another batch is working in " + inQuotes(folder) + ". Wait for it, or choose another folder.");
#endif
}

}  // namespace cellreel
