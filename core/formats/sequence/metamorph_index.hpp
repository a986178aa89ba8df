#pragma once

#include "core/formats/sequence/folder_reading.hpp"
#include "core/formats/sequence/listing.hpp"

namespace cellreel {

/// Adds the frames of the experiment that a `.nd` file describes, with the names of its channels and stage positions.
void readMetaMorphIndex(const Path& index, const Listing& listing, FolderReading& reading);

}  // namespace cellreel
