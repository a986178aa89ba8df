#pragma once

#include "core/formats/sequence/folder_reading.hpp"

namespace cellreel {

// The XML files beside the frames of Operetta and Yokogawa instruments.

/// It stands for its folder.
bool isPlateIndex(const Path& file);

// Each adds the calibration, the times and the channels' names to the frames in `reading`, if it finds an index.
void addOperettaIndex(FolderReading& reading);
/// It also places the wells that a CQ1 only numbers.
void addYokogawaIndex(FolderReading& reading);

}  // namespace cellreel
