#include "core/base/system/file_system.hpp"

#include <io.h>
#include <chrono>

#include "core/base/system/folder_lock.hpp"
#include "core/base/system/windows/handle.hpp"

namespace cellreel {
namespace {

bool isOnAShare(const Path& path) {
  return path.native().size() > 2 && path.native().find_first_not_of(L"\\/") == 2;
}

/// It may be a folder, and hinders no other program.
Handle openToLookAt(const Path& path) {
  return owned(CreateFileW(path.c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                           OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
}

/// `fill(buffer, length)` is one of the system's calls that first say how long the buffer must be.
std::wstring textFrom(const auto& fill) {
  std::wstring text(fill(nullptr, 0), L'\0');
  text.resize(fill(text.data(), static_cast<DWORD>(text.size())));
  return text;
}

std::filesystem::file_time_type timeOf(FILETIME time) {
  using Ticks = std::chrono::duration<long long, std::ratio<1, 10'000'000>>;
  const Ticks since1601(static_cast<long long>(time.dwHighDateTime) << 32U | time.dwLowDateTime);
#ifdef _MSC_VER
  return std::filesystem::file_time_type(since1601);
#else
  return std::chrono::file_clock::from_sys(std::chrono::sys_days(std::chrono::January / 1 / 1601) + since1601);
#endif
}

}  // namespace

bool isFullPath(const Path& path) {
  return path.is_absolute() || isOnAShare(path);
}

Path fullPath(const Path& path) {
  return textFrom([&](wchar_t* text, DWORD length) { return GetFullPathNameW(path.c_str(), length, text, nullptr); });
}

Path normalPath(const Path& path) {
  return isOnAShare(path) ? fullPath(path) : path.lexically_normal();
}

Path resolved(const Path& path) {
  Path full = fullPath(path);
  if (!full.has_filename()) full = full.parent_path();
  const Handle file = openToLookAt(full);
  if (!file)
    return full.has_filename() && full.parent_path().has_filename() ? resolved(full.parent_path()) / full.filename()
                                                                    : full;
  const std::wstring name =
      textFrom([&](wchar_t* text, DWORD length) { return GetFinalPathNameByHandleW(file.get(), text, length, 0); });
  constexpr std::wstring_view ofAShare = LR"(\\?\UNC\)";
  constexpr std::wstring_view ofADrive = LR"(\\?\)";
  if (name.starts_with(ofAShare)) return LR"(\\)" + name.substr(ofAShare.size());
  return name.starts_with(ofADrive) ? Path(name.substr(ofADrive.size())) : full;
}

FileState stateOf(const Path& path) {
  // A folder's own entry for a file lags behind while that is open.
  const Handle file = openToLookAt(path);
  BY_HANDLE_FILE_INFORMATION facts{};
  if (!file || GetFileInformationByHandle(file.get(), &facts) == 0) {
    const std::error_condition cause = lastError().default_error_condition();
    return {.error = {cause.value(), cause.category()}};
  }
  return {std::uintmax_t{facts.nFileSizeHigh} << 32U | facts.nFileSizeLow, timeOf(facts.ftLastWriteTime)};
}

std::error_code moveInto(const Path& from, const Path& to) {
  // A virus scanner, or a reader of the old file, holds it for a moment.
  constexpr DWORD lastWaitMs = 1024;
  for (DWORD waitMs = 1; MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) == 0; waitMs *= 2) {
    const std::error_code error = lastError();
    if (error.value() != ERROR_ACCESS_DENIED && error.value() != ERROR_SHARING_VIOLATION) return error;
    if (waitMs > lastWaitMs) return {ERROR_SHARING_VIOLATION, std::system_category()};
    Sleep(waitMs);
  }
  return {};
}

std::FILE* openToWrite(const Path& path, bool appending) {
  return _wfopen(path.c_str(), appending ? L"ab" : L"wb");
}

bool flushToDisk(std::FILE* file) {
  return _commit(_fileno(file)) == 0;
}

FolderLock::FolderLock(const Path& folder, bool shared) {
  // A folder itself cannot be locked. The last holder removes the file, which cannot be deleted while it is open.
  const Path path = folder / ".cellreel.lock";
  Handle file = owned(CreateFileW(path.c_str(), GENERIC_READ, shared ? FILE_SHARE_READ : 0, nullptr, OPEN_ALWAYS,
                                  FILE_ATTRIBUTE_HIDDEN, nullptr));
  if (!file && GetLastError() == ERROR_SHARING_VIOLATION) failAsHeld(folder);
  if (file)
    held_ = {file.release(), [path](HANDLE held) {
               CloseHandle(held);
               DeleteFileW(path.c_str());
             }};
}

}  // namespace cellreel
