#include "core/formats/codecs/codecs.hpp"

#include "core/base/error.hpp"
#include "core/base/system/machine.hpp"
#include "core/base/system/shared_library.hpp"

namespace cellreel {

const Codecs& codecs() {
  static const Codecs* const loaded = [] {
    // The programs' run path leads to the module.
    const SharedLibrary module(std::string("libcellreel_codecs") + systemNames().libraryEnding);
    const void* entry = module.find("cellreelCodecs");
    if (entry == nullptr)
      throw IoError(
          "JPEG XR, Imaris and video need Cellreel's codec module, which cannot be loaded: " + module.failure() + ".");
    return *static_cast<const Codecs* const*>(entry);
  }();
  return *loaded;
}

}  // namespace cellreel
