#include "core/base/system/shared_library.hpp"

#include <dlfcn.h>

namespace cellreel {

SharedLibrary::SharedLibrary(const std::string& name)
    : handle_(dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)), failure_(handle_ != nullptr ? "" : dlerror()) {}

void* SharedLibrary::find(const char* symbol) const {
  return handle_ != nullptr ? dlsym(handle_, symbol) : nullptr;
}

Path folderOfCodeAt(const void* address) {
  Dl_info found{};
  return dladdr(address, &found) != 0 ? resolved(found.dli_fname).parent_path() : Path();
}

}  // namespace cellreel
