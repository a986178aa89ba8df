#include "core/formats/codecs/codecs.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include "core/base/error.hpp"

namespace cellreel {

const Codecs& codecs() {
  static const Codecs* const loaded = [] {
#ifdef _WIN32
    const HMODULE module = LoadLibraryW(L"libcellreel_codecs.dll");
    const void* entry =
        module != nullptr ? reinterpret_cast<const void*>(GetProcAddress(module, "cellreelCodecs")) : nullptr;
    const auto cause = [] { return std::system_category().message(static_cast<int>(GetLastError())); };
#else
    // The programs' run path leads to the module.
    void* module = dlopen("libcellreel_codecs.so", RTLD_LAZY | RTLD_LOCAL);
    const void* entry = module != nullptr ? dlsym(module, "cellreelCodecs") : nullptr;
    const auto cause = dlerror;
#endif
    if (entry == nullptr)
      throw IoError(std::string("JPEG XR, Imaris and video need Cellreel's codec module, which cannot be loaded: ") +
                    cause() + ".");
    return *static_cast<const Codecs* const*>(entry);
  }();
  return *loaded;
}

}  // namespace cellreel
