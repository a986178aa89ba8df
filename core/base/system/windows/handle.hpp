#pragma once

#include <windows.h>

#include <memory>
#include <system_error>

namespace cellreel {

struct Closing {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};

using Handle = std::unique_ptr<void, Closing>;

/// Empty if the call that gave it failed.
inline Handle owned(HANDLE handle) {
  return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

inline std::error_code lastError() {
  return {static_cast<int>(GetLastError()), std::system_category()};
}

}  // namespace cellreel
