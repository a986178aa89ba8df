#pragma once

#include "core/formats/codecs/codecs.hpp"

namespace cellreel {

std::unique_ptr<Hdf5File> openWithLibhdf5(const std::string& path);

}  // namespace cellreel
