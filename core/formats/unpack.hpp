#pragma once

#include "core/formats/samples.hpp"

namespace cellreel {

enum class Packing { Deflate, Zstd, Blosc };

/// Deflate is zlib's or gzip's. Throws, naming `source`, if the data are damaged or unpack to more than `mostBytes`.
std::string unpack(const Path& source, Packing packing, std::string_view packed, std::size_t mostBytes);

}  // namespace cellreel
