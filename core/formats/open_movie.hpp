#pragma once

#include <memory>

#include "core/formats/movie.hpp"

namespace cellreel {

enum class SlicesAs { Unstated, Time, Depth };

/// Which position to open, and the user's corrections to what the file says.
struct MovieOptions {
  std::optional<int> position{};
  SlicesAs slicesAs = SlicesAs::Unstated;
  /// Either count deals the planes out again: channels fastest, then slices, then time.
  std::optional<int> stackChannels{};
  std::optional<int> stackSlices{};
  Calibration calibration{};
  /// The file is one frame, and stands for all in its folder that are named like it.
  bool sequence = false;
  /// How the frames of a folder are named, where that is not known by itself.
  std::string pattern{};
  /// The names of the channels as they are to be numbered. One that the movie lacks is missing in every frame.
  std::vector<std::string> channelOrder{};
  /// It holds labels: colours are then numbers, and in a folder the masks count, not the frames beside them.
  bool asLabels = false;
  /// For older projects and batches, whose corrections were made on the first slice, or on a lone stack's slices as
  /// time.
  bool opensFlat = false;
  bool operator==(const MovieOptions&) const = default;
};

/// `location` is a file, a folder of frames, an OME-Zarr folder, or a demo's name.
std::shared_ptr<const Movie> openMovie(const std::string& location, const MovieOptions& options = {});
/// The same on the axes that its files give, before any correction.
std::shared_ptr<const Movie> openStored(const std::string& location, const MovieOptions& options);

}  // namespace cellreel
