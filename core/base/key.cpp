#include "core/base/key.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace cellreel {

Key Key::of(std::string_view description) {
  const XXH128_hash_t digest = XXH3_128bits(description.data(), description.size());
  return {digest.high64, digest.low64};
}

}  // namespace cellreel
