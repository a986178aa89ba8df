#pragma once

#include <optional>

#include "core/methods/learning/example.hpp"

namespace cellreel {

/// The drawn cells where they lie in another frame of the same movie, each moved by at most its own width. A cell is
/// left out unless it still looks the same there, and without any there is no example. `other` is in host memory.
std::optional<Example> carriedTo(const CellPicture& other, const Example& drawn);

}  // namespace cellreel
