#include "core/base/shared_library.hpp"

#ifdef _WIN32
#include <windows.h>

#include <system_error>
#else
#include <dlfcn.h>
#endif

namespace cellreel {

#ifdef _WIN32
SharedLibrary::SharedLibrary(const char* name)
    : handle_(LoadLibraryExA(name, nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)),
      failure_(handle_ != nullptr ? "" : std::system_category().message(static_cast<int>(GetLastError()))) {}

void* SharedLibrary::find(const char* symbol) const {
  return handle_ != nullptr ? reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), symbol)) : nullptr;
}
#else
SharedLibrary::SharedLibrary(const char* name)
    : handle_(dlopen(name, RTLD_LAZY | RTLD_LOCAL)), failure_(handle_ != nullptr ? "" : dlerror()) {}

void* SharedLibrary::find(const char* symbol) const {
  return handle_ != nullptr ? dlsym(handle_, symbol) : nullptr;
}
#endif

}  // namespace cellreel
