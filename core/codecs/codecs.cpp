#include "core/codecs/codecs.hpp"

#include <dlfcn.h>

#include "core/base/error.hpp"

namespace cellreel {

const Codecs& codecs() {
  static const Codecs* const loaded = [] {
    // The programs' run path leads to the module.
    void* module = dlopen("libcellreel_codecs.so", RTLD_LAZY | RTLD_LOCAL);
    const void* entry = module != nullptr ? dlsym(module, "cellreelCodecs") : nullptr;
    if (entry == nullptr)
      throw IoError(std::string("PNG, JPEG and video need Cellreel's codec module, which cannot be loaded: ") +
                    dlerror() + ".");
    return *static_cast<const Codecs* const*>(entry);
  }();
  return *loaded;
}

}  // namespace cellreel
