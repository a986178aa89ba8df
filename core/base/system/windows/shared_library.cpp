#include "core/base/system/shared_library.hpp"

#include "core/base/system/windows/handle.hpp"

namespace cellreel {

SharedLibrary::SharedLibrary(const std::string& name)
    : handle_(LoadLibraryExA(name.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)),
      failure_(handle_ != nullptr ? "" : lastError().message()) {}

void* SharedLibrary::find(const char* symbol) const {
  return handle_ != nullptr ? reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), symbol)) : nullptr;
}

Path folderOfCodeAt(const void* address) {
  constexpr DWORD longestPath = 32768;
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                     static_cast<const wchar_t*>(address), &module);
  std::wstring name(longestPath, L'\0');
  name.resize(GetModuleFileNameW(module, name.data(), longestPath));
  return Path(name).parent_path();
}

}  // namespace cellreel
