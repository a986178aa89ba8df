#pragma once

#include "core/base/files.hpp"

namespace cellreel {

/// `later`, with each number counted on by as much as it has risen since `earlier`. Empty unless they differ in that
/// way alone.
Path nameAfter(const Path& earlier, const Path& later);

}  // namespace cellreel
